//! Sheets of cards to cut out.
//!
//! `copies` counts the cards that a table needs, and `changes` keeps those that differ from an earlier game's. `content`
//! gathers what each says, `fit` breaks that into lines, `grid` places the cards on a sheet, and `page` writes the HTML.

mod changes;
mod content;
mod copies;
mod fit;
mod fonts;
mod grid;
mod page;

use std::collections::BTreeSet;

use cardlaw_lang::diagnostic as lang;
use cardlaw_lang::english::excerpt;
use cardlaw_lang::ids::CardId;
pub use changes::Change;
use content::Content;
use fit::Measures;
use fonts::Fonts;
use grid::Grid;
pub use page::CARDS_OPENING;
use page::{Page, PrintedCard};
use serde::Serialize;

use super::{CardSize, Length, Paper};
use crate::art::EmbeddedArt;
use crate::error::ErrorCode;
use crate::{Diagnostic, Error, Game};

/// A browser needs minutes to print more cards than this.
const MOST_CARDS: usize = 5_000;

/// What to print, and how. The default is every card, at poker size on A4.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// The paper.
    pub paper: Paper,
    /// The size of a card once it is cut.
    pub size: CardSize,
    /// How far each card's colours run on past the cut.
    pub bleed: Length,
    /// Whether a page of backs follows each page of faces.
    pub backs: bool,
    /// Whether to leave out the art and the backgrounds.
    pub save_ink: bool,
    /// How many will play. The default is the most that can.
    pub players: Option<usize>,
    /// How many spare copies to print of each card that play creates. The default is as many as random games need.
    pub spares: Option<usize>,
    /// The game as it was last printed. Only the cards that have changed since then are printed.
    pub since: Option<Game>,
}

impl Settings {
    /// The defaults, on this paper.
    pub fn new(paper: Paper) -> Settings {
        Settings { paper, ..Settings::default() }
    }
}

type CardList = Vec<(CardId, Copies)>;

/// Some copies of one card.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Copies {
    /// The card's name.
    pub name: String,
    /// How many there are, with the spares.
    pub copies: usize,
    /// How many of them are kept aside until an effect creates them.
    pub spares: usize,
    /// How the card differs from that of [`Settings::since`].
    pub change: Option<Change>,
}

/// The page of a game's cards, and what is on it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Printout {
    /// The whole page, which needs no script and no other file.
    #[serde(skip)]
    pub html: String,
    /// How many sheets of paper it takes, if backs go on the other side.
    pub sheets: usize,
    /// The cards, in the order in which they are printed.
    pub cards: Vec<Copies>,
    /// The cards of [`Settings::since`] that must leave the box.
    pub take_out: Vec<Copies>,
    /// One for each card whose text does not fit, or whose art cannot be shown.
    pub warnings: Vec<Diagnostic>,
}

impl Printout {
    /// How many cards are printed, counting every copy.
    pub fn total(&self) -> usize {
        self.cards.iter().map(|card| card.copies).sum()
    }
}

impl Game {
    /// Lays out every copy of its cards, to be printed and cut out.
    pub fn print_cards(&self, settings: &Settings) -> Result<Printout, Error> {
        let grid = Grid::new(settings)?;
        let needed = copies::needed(self, self.seats(settings.players.or(Some(*self.players().end())))?, settings)?;
        let (wanted, take_out) = match &settings.since {
            Some(earlier) => changes::since(earlier, self, needed, settings)?,
            None => (needed, Vec::new()),
        };
        let total = wanted.iter().fold(0, |total: usize, (_, own)| total.saturating_add(own.copies));
        if total > MOST_CARDS {
            return Err(Error::new(
                ErrorCode::OverLimit,
                format!("{} needs {total} cards, and at most {MOST_CARDS} are printed at once", self.name()),
                "print fewer copies, as with `--set Penny.Copies=10`, or only what has changed, with `--since`",
            ));
        }

        let (fonts, measures) = (Fonts::new()?, Measures::new(settings.size));
        let mut images = self.images();
        let names: BTreeSet<&String> = wanted.iter().map(|(_, own)| &own.name).collect();
        images.retain(|name, _| names.contains(name) && !settings.save_ink);
        let mut warnings = self.warnings_about(&images);
        let art = EmbeddedArt::new(&images)?;
        let (mut cards, blanks) = (Vec::new(), self.inner.blanks());
        for (card, Copies { name, copies, .. }) in &wanted {
            let (content, art) = (Content::new(self, &blanks, *card), art.cards.get(name).copied());
            let lines = fit::fit(&content, art.is_some(), &measures, &fonts);
            if !lines.fits {
                warnings.push(self.overflow_warning(*card));
            }
            cards.push(PrintedCard { name, face: content.face, lines, art, copies: *copies });
        }

        let page = Page { title: self.name(), settings, measures, grid: &grid, cards, art: art.addresses };
        Ok(Printout {
            html: page.html(&fonts)?,
            sheets: total.div_ceil(grid.places.len()),
            cards: wanted.into_iter().map(|(_, copies)| copies).collect(),
            take_out,
            warnings,
        })
    }

    fn overflow_warning(&self, card: CardId) -> Diagnostic {
        let cards = &self.inner.schema().cards;
        let message = format!("the text of \"{}\" does not fit on its card", excerpt(cards.name(card)));
        let warning = lang::Diagnostic::warning(ErrorCode::TextOverflow, cards.span(card), message)
            .help("it is cut short; shorten it, or print larger cards, as with `--size tarot`");
        Diagnostic::new(&warning, self.sources())
    }
}
