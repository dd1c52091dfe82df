//! Breaks what a card says into lines, at the largest size of type that fits.
//!
//! The page keeps these lines as they are, and takes its margins from [`Measures`]. So a card that fits here fits in
//! every browser. All lengths are in millimetres.

use serde::Serialize;
use textwrap::core::Fragment;
use textwrap::wrap_algorithms::wrap_first_fit;
use unicode_segmentation::UnicodeSegmentation;

use super::content::Content;
use super::fonts::{Font, Fonts};
use crate::faces::{Badge, BadgeKind};
use crate::print::CardSize;

/// The sizes of type that are tried, as shares of the usual one.
const SCALES: [f64; 7] = [1.0, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7];
/// Six points, below which text is hard to read.
const SMALLEST_TYPE: f64 = 6.0 * 25.4 / 72.0;
/// A browser rounds the place of each line, so a little room is kept free.
const SLACK: f64 = 0.4;

/// The proportions of every card of one size. Those marked as ems are multiples of the card's size of type.
#[derive(Clone, Copy, Serialize)]
pub struct Measures {
    width: f64,
    height: f64,
    /// The usual size of the text.
    type_size: f64,
    /// No letter comes nearer than this to the cut.
    margin: f64,
    /// The space above and below each part of the card, and between badges.
    gap: f64,
    /// The height of the corner of a standard card that has text. The text lies between the two corners.
    corner: f64,
    /// The least height of a picture.
    picture: f64,
    /// In ems.
    line_height: f64,
    name_size: f64,
    types_size: f64,
    badge_size: f64,
    number_size: f64,
    badge_padding: f64,
}

impl Measures {
    pub fn new(CardSize { width, height }: CardSize) -> Measures {
        // A wide card has the type of the upright one that is as high.
        let upright = width.min(height / 1.15);
        Measures {
            width,
            height,
            type_size: (upright / 17.0).max(SMALLEST_TYPE),
            margin: (upright / 20.0).max(2.0),
            gap: upright / 60.0,
            corner: height / 5.0,
            picture: height / 4.0,
            line_height: 1.2,
            name_size: 1.35,
            types_size: 0.88,
            badge_size: 0.9,
            number_size: 1.15,
            badge_padding: 0.3,
        }
    }
}

/// A card's words, in lines.
#[derive(Serialize)]
pub struct Lines {
    /// Whether the lines hold all that the card says.
    pub fits: bool,
    type_size: f64,
    name: Vec<String>,
    types: Vec<String>,
    paragraphs: Vec<Vec<String>>,
    rows: Vec<Vec<Chip>>,
}

/// A badge as it is printed. One that is wider than the card has several lines, and its value is among them.
#[derive(Clone, Debug, Serialize)]
struct Chip {
    kind: BadgeKind,
    label: Vec<String>,
    value: String,
}

/// Something that stays on one line, and the space after it that a line break swallows.
#[derive(Debug)]
struct Piece<T> {
    content: T,
    width: f64,
    space: f64,
}

impl<T: std::fmt::Debug> Fragment for Piece<T> {
    fn width(&self) -> f64 {
        self.width
    }

    fn whitespace_width(&self) -> f64 {
        self.space
    }

    fn penalty_width(&self) -> f64 {
        0.0
    }
}

/// Tabs, line breaks and control codes have no width that a font gives, so they become spaces.
fn on_one_line(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}'), " ")
}

/// Breaks a paragraph into lines of at most `room` ems. A word is split only if it is longer than a line.
fn wrap(paragraph: &str, font: &Font, room: f64) -> Vec<String> {
    let paragraph = on_one_line(paragraph.trim());
    let piece = |content| {
        let width = font.width(str::trim_end(content));
        Piece { content, width, space: font.width(content) - width }
    };
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (end, _) in unicode_linebreak::linebreaks(&paragraph) {
        // Unicode allows a break after a slash, but "+1/+1" is one word on a card.
        if paragraph[..end].ends_with('/') && end < paragraph.len() {
            continue;
        }
        let word = piece(&paragraph[start..end]);
        if word.width > room {
            pieces.extend(word.content.graphemes(true).map(piece))
        } else {
            pieces.push(word)
        }
        start = end;
    }
    let line = |pieces: &[Piece<&str>]| pieces.iter().map(|own| own.content).collect::<String>().trim_end().to_owned();
    wrap_first_fit(&pieces, &[room]).into_iter().map(line).filter(|line| !line.is_empty()).collect()
}

/// Sets a card's words in type of one size.
struct Typesetter<'a> {
    measures: &'a Measures,
    fonts: &'a Fonts,
    type_size: f64,
}

impl Typesetter<'_> {
    /// The width of a line, in ems of the card's type.
    fn room(&self) -> f64 {
        (self.measures.width - 2.0 * self.measures.margin - SLACK) / self.type_size
    }

    fn chip(&self, Badge { kind, label, value, .. }: &Badge) -> Piece<Chip> {
        let Measures { badge_size, number_size, badge_padding, gap, .. } = *self.measures;
        let value_size = if *kind == BadgeKind::Number { number_size } else { badge_size };
        let (label, value) = (on_one_line(label), on_one_line(value));
        let label = if value.is_empty() { label } else { label + " " };
        let width = self.fonts.text.width(&label) * badge_size
            + self.fonts.bold.width(&value) * value_size
            + 2.0 * badge_padding;
        let content = if width <= self.room() {
            Chip { kind: *kind, label: vec![label], value }
        } else {
            let room = (self.room() - 2.0 * badge_padding) / badge_size;
            let text = if value.is_empty() { label } else { format!("{}: {value}", label.trim_end()) };
            Chip { kind: *kind, label: wrap(&text, &self.fonts.text, room), value: String::new() }
        };
        Piece { content, width: width.min(self.room()), space: gap / self.type_size }
    }

    fn lines(&self, Content { name, face, text, .. }: &Content) -> Lines {
        let (Fonts { bold: name_font, text: text_font }, room) = (self.fonts, self.room());
        let (name, types) = if face.pips.is_some() { ("", "") } else { (name.as_str(), face.types.as_str()) };
        let chips: Vec<Piece<Chip>> = face.badges.iter().map(|badge| self.chip(badge)).collect();
        let rows = wrap_first_fit(&chips, &[room]).into_iter().filter(|row| !row.is_empty());
        Lines {
            fits: true,
            type_size: self.type_size,
            name: wrap(name, name_font, room / self.measures.name_size),
            types: wrap(types, text_font, room / self.measures.types_size),
            paragraphs: text.lines().map(|own| wrap(own, text_font, room)).filter(|own| !own.is_empty()).collect(),
            rows: rows.map(|row| row.iter().map(|chip| chip.content.clone()).collect()).collect(),
        }
    }
}

impl Lines {
    /// The height of the lines and of the gaps around them. `print.css` has the same gaps.
    fn height(&self, measures: &Measures) -> f64 {
        let Measures { gap, line_height, name_size, types_size, number_size, .. } = *measures;
        let part = |lines: usize, size: f64, gaps: f64| match lines {
            0 => 0.0,
            _ => lines as f64 * size * self.type_size * line_height + gaps * gap,
        };
        let text = self.paragraphs.iter().map(|paragraph| part(paragraph.len(), 1.0, 1.0));
        let row = |row: &Vec<Chip>| part(row.iter().map(|chip| chip.label.len()).max().unwrap_or(0), number_size, 1.0);
        part(self.name.len(), name_size, 1.0)
            + part(self.types.len(), types_size, 1.0)
            + text.chain(self.rows.iter().map(row)).sum::<f64>()
    }

    /// Drops lines until the rest are no higher than `room`: those of the text first, and those of the name last.
    fn cut_short(mut self, room: f64, measures: &Measures) -> Lines {
        // No card holds more lines than this, and dropping the rest at once keeps a huge text from taking long.
        let most = (room / self.type_size) as usize + 1;
        self.paragraphs.truncate(most);
        self.rows.truncate(most);
        for lines in self.paragraphs.iter_mut().chain([&mut self.name, &mut self.types]) {
            lines.truncate(most);
        }
        while self.height(measures) > room {
            if let Some(paragraph) = self.paragraphs.last_mut() {
                paragraph.pop();
                self.paragraphs.retain(|paragraph| !paragraph.is_empty());
            } else if self.rows.pop().is_none() && self.types.pop().is_none() && self.name.pop().is_none() {
                break;
            }
        }
        Lines { fits: false, ..self }
    }
}

pub fn fit(content: &Content, has_art: bool, measures: &Measures, fonts: &Fonts) -> Lines {
    let edge = if content.face.pips.is_some() { measures.corner } else { measures.margin };
    let room = measures.height - 2.0 * edge - SLACK - if has_art { measures.picture } else { 0.0 };
    let set = |scale: f64| {
        Typesetter { measures, fonts, type_size: (measures.type_size * scale).max(SMALLEST_TYPE) }.lines(content)
    };
    let fitting = SCALES.into_iter().map(set).find(|lines| lines.height(measures) <= room);
    fitting.unwrap_or_else(|| set(SCALES[SCALES.len() - 1]).cut_short(room, measures))
}
