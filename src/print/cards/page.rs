//! The sheets as one HTML page that needs no script and no other file. The template escapes all that it is given.

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;
use serde_json::json;

use super::Settings;
use super::fit::{Lines, Measures};
use super::fonts::Fonts;
use super::grid::Grid;
use crate::error::{Error, ErrorCode};
use crate::faces::Face;

/// How every page of cards starts, which tells an earlier one from any other file.
pub const CARDS_OPENING: &str = "<!doctype html><!-- cardlaw print: cards -->";

const STYLE: &str = concat!(include_str!("../../table/page/cards.css"), include_str!("print.css"));

#[derive(Serialize)]
pub struct PrintedCard<'a> {
    pub name: &'a str,
    pub face: Face,
    pub lines: Lines,
    /// The place of its picture among the page's.
    pub art: Option<usize>,
    pub copies: usize,
}

pub struct Page<'a> {
    pub title: &'a str,
    pub settings: &'a Settings,
    pub measures: Measures,
    pub grid: &'a Grid,
    pub cards: Vec<PrintedCard<'a>>,
    /// The `data:` address of each picture.
    pub art: Vec<String>,
}

impl Page<'_> {
    pub fn html(self, fonts: &Fonts) -> Result<String, Error> {
        let Settings { paper, bleed, backs, save_ink, .. } = self.settings;
        let copies: Vec<usize> =
            self.cards.iter().enumerate().flat_map(|(place, card)| std::iter::repeat_n(place, card.copies)).collect();
        let context = json!({
            "title": self.title,
            "paper": paper.name(),
            "bleed": bleed.millimetres(),
            "backs": backs,
            "save_ink": save_ink,
            "measures": self.measures,
            "grid": self.grid,
            "cards": self.cards,
            "sheets": copies.chunks(self.grid.places.len()).collect::<Vec<_>>(),
            "art": self.art,
            "fonts": { "text": fonts.text.address(), "bold": fonts.bold.address() },
            "style": STYLE,
        });
        let mut pages = Environment::new();
        pages.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        pages.add_filter("fixed", |length: f64| format!("{length:.3}"));
        let page = pages.render_named_str("cards.html", include_str!("cards.html.jinja"), Serde(&context));
        page.map(|page| CARDS_OPENING.to_owned() + &page).map_err(|error| {
            Error::new(
                ErrorCode::Unavailable,
                format!("cannot make the page of cards: {error}"),
                "install cardlaw again",
            )
        })
    }
}
