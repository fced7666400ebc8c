"""An HTML page's tree as a browser has it, and the elements that matter in it."""
