//! A game at a table in the browser, whoever serves the page.
