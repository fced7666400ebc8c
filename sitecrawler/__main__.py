from sitecrawler.cli import main

main()
