// Showing and matching crawled text.

// Strings become text nodes, so crawled text can never be markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

const number = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const capitalized = (text) => text[0].toUpperCase() + text.slice(1);

// What is invisible or turns the text around stays escaped. A full-width space is part of many Japanese file names.
function readable(text) {
  return text.replace(/(%[89a-f][0-9a-f])+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes).replace(/(?!\u3000)[\p{C}\p{Z}]/gu, encodeURIComponent);
    } catch {
      return escapes;
    }
  });
}

// A report on one site shows its URLs as paths.
function brief(url) {
  const rest = data.origin && url.startsWith(data.origin) ? url.slice(data.origin.length) : null;
  return readable(rest === null || !/^($|[/?#])/.test(rest) ? url : rest[0] === "/" ? rest : `/${rest}`);
}

function link(url, text = brief(url)) {
  if (!/^https?:\/\//.test(url)) return element("bdi", "", text);
  return Object.assign(element("a", "", element("bdi", "", text)), { href: spellingOf(url), rel: "noreferrer" });
}

// Width and case make no difference, so ﾘﾝｸ finds リンク.
const folded = remembered((text) => brief(text).replaceAll("%20", " ").normalize("NFKC").toLowerCase());

// What stays of a URL however it is copied: its anchor, its last slash and its escapes make no difference.
const bare = remembered((url) => readable(url).replaceAll("%20", " ").replace(/#.*/, "").replace(/\/(?=$|\?)/, ""));

// A folder takes in its own page, which is stored as "/docs" or "/docs?page=2".
const asFolder = (text) => text.replace(/\/?(?=\?|$)/, "/");
const pathOf = (text) => text.replace(/^https?:\/\/[^/?]*/, "") || "/";

// Text with a slash after a dot, as in "example.com/docs", names the host too.
const withHost = (url, wanted) => (/^[^/]+\.[^/]+\//.test(wanted) ? readable(url).toLowerCase() : folded(url));

// A page's full URL gives that page, a path gives what begins with it, and other text may be anywhere.
function addressTest(query) {
  const given = query.trim();
  const wanted = folded(given);
  const begins = (text) => text.startsWith(wanted) || asFolder(text).startsWith(wanted);
  if (/^https?:\/\//.test(given)) {
    const named = pages.filter((page) => [page.url, page.fetchUrl].some((url) => url && bare(url) === bare(given)));
    if (!named.length && given.endsWith("/")) return (url) => begins(folded(url));
    return (url) => bare(url) === bare(given) || named.some((page) => page.url === url);
  }
  if (wanted.startsWith("/")) return (url) => begins(pathOf(folded(url)));
  return wanted ? (url) => `${withHost(url, wanted)}/`.includes(wanted) : () => true;
}

// Each word must be in one of the texts.
function wordsTest(query) {
  const words = query.split(/\s+/).filter(Boolean).map(folded);
  return (...texts) => words.every((word) => texts.some((text) => text && folded(text).includes(word)));
}
