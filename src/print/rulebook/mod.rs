//! The rulebook as a web page.

use cardlaw_solver::rulebook::{Block, Line, Part};
use minijinja::Environment;
use minijinja::value::Serde;
use serde_json::{Value, json};

use crate::{Error, ErrorCode, Game};

fn lines(lines: &[Line]) -> Value {
    let line = |line: &Line| json!({ "name": line.name, "prose": line.prose, "text": line.text, "steps": self::lines(&line.steps) });
    lines.iter().map(line).collect()
}

fn block(block: &Block) -> Value {
    match block {
        Block::Heading(text) => json!({ "kind": "heading", "text": text }),
        Block::Paragraph(text) => json!({ "kind": "paragraph", "text": text }),
        Block::Prose(text) => json!({ "kind": "prose", "text": text }),
        Block::List(own) => json!({ "kind": "list", "lines": lines(own) }),
        Block::Steps(own) => json!({ "kind": "steps", "lines": lines(own) }),
        Block::Table { columns, rows } => json!({ "kind": "table", "columns": columns, "rows": rows }),
    }
}

/// How the page starts, which tells it from any other file.
pub const RULEBOOK_OPENING: &str = "<!doctype html><!-- cardlaw rulebook -->";

impl Game {
    /// Its rulebook, written from the rules in force, as one page of static HTML.
    pub fn rulebook(&self) -> Result<String, Error> {
        self.rulebook_page(true)
    }

    pub(crate) fn rulebook_page(&self, shows_decks: bool) -> Result<String, Error> {
        let book = self.inner.rulebook(shows_decks);
        let part = |Part { heading, blocks }: &Part| json!({ "heading": heading, "blocks": blocks.iter().map(block).collect::<Value>() });
        let context = json!({ "title": book.title, "players": book.players, "parts": book.parts.iter().map(part).collect::<Value>() });
        let page = render(&context).map_err(|error| {
            Error::new(ErrorCode::Unavailable, format!("cannot make the rulebook: {error}"), "ask `cardlaw rules`")
        })?;
        Ok(RULEBOOK_OPENING.to_owned() + &page)
    }
}

fn render(context: &Value) -> Result<String, minijinja::Error> {
    let mut pages = Environment::new();
    pages.add_template("rulebook.css", include_str!("rulebook.css"))?;
    pages.render_named_str("rulebook.html", include_str!("rulebook.html.jinja"), Serde(context))
}
