//! The fonts of a printed card. The page carries them, so a text is as wide in any browser as it is here.

use unicode_segmentation::UnicodeSegmentation;

use crate::art::data_address;
use crate::error::{Error, ErrorCode};

/// The widths, in ems, that are allowed for a letter that cannot be measured and for an emoji.
const OTHER_LETTER: f64 = 1.05;
const EMOJI: f64 = 1.3;

pub struct Font {
    file: &'static [u8],
    metrics: ttf_parser::Face<'static>,
}

pub struct Fonts {
    pub text: Font,
    /// For names and values.
    pub bold: Font,
}

impl Fonts {
    pub fn new() -> Result<Fonts, Error> {
        Ok(Fonts {
            text: Font::new(dejavu::sans_condensed::regular())?,
            bold: Font::new(dejavu::serif_condensed::bold())?,
        })
    }
}

/// Whether a letter keeps its shape beside any other, as those of Arabic do not.
fn stands_alone(letter: char) -> bool {
    matches!(letter, ' '..='\u{5ff}' | '\u{1e00}'..='\u{2bff}')
}

impl Font {
    fn new(file: &'static [u8]) -> Result<Font, Error> {
        let metrics = ttf_parser::Face::parse(file, 0).map_err(|error| {
            Error::new(ErrorCode::Unavailable, format!("cannot read the cards' font: {error}"), "install cardlaw again")
        })?;
        Ok(Font { file, metrics })
    }

    pub fn address(&self) -> String {
        data_address("font/ttf", self.file)
    }

    fn advance(&self, letter: char) -> Option<f64> {
        if !stands_alone(letter) {
            return None;
        }
        let advance = self.metrics.glyph_hor_advance(self.metrics.glyph_index(letter)?)?;
        Some(f64::from(advance) / f64::from(self.metrics.units_per_em()))
    }

    /// The width of a text, in ems. The page turns off kerning and ligatures, so the widths of its letters add up.
    pub fn width(&self, text: &str) -> f64 {
        let width = |grapheme: &str| {
            let is_emoji = |letter| matches!(letter, '\u{2190}'..='\u{2bff}' | '\u{fe0f}' | '\u{1f000}'..='\u{1faff}');
            let own: Option<f64> = grapheme.chars().map(|letter| self.advance(letter)).sum();
            // A browser may draw a sign as an emoji even if the font has it.
            if grapheme.contains(is_emoji) { EMOJI } else { own.unwrap_or(OTHER_LETTER) }
        };
        text.graphemes(true).map(width).sum()
    }
}
