//! The sizes of paper and of cards, and how they are typed.

use std::str::FromStr;

const INCH: f64 = 25.4;

/// The sizes that sleeves are sold in, in millimetres.
const NAMED: [(&str, f64, f64); 6] = [
    ("poker", 2.5 * INCH, 3.5 * INCH),
    ("bridge", 2.25 * INCH, 3.5 * INCH),
    ("euro", 59.0, 92.0),
    ("mini", 44.0, 68.0),
    ("tarot", 70.0, 120.0),
    ("square", 70.0, 70.0),
];

/// No side of a card is shorter than this many millimetres.
const SHORTEST_SIDE: f64 = 25.0;

/// A size of paper.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Paper {
    /// 210 by 297 mm.
    #[default]
    A4,
    /// 8.5 by 11 inches.
    Letter,
}

impl Paper {
    /// Its name, which CSS knows too.
    pub fn name(self) -> &'static str {
        match self {
            Paper::A4 => "A4",
            Paper::Letter => "Letter",
        }
    }

    /// Its width and height, in millimetres.
    pub(super) fn size(self) -> [f64; 2] {
        match self {
            Paper::A4 => [210.0, 297.0],
            Paper::Letter => [8.5 * INCH, 11.0 * INCH],
        }
    }
}

impl FromStr for Paper {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Paper, Self::Err> {
        let named = [Paper::A4, Paper::Letter].into_iter().find(|own| own.name().eq_ignore_ascii_case(text.trim()));
        named.ok_or("write `a4` or `letter`")
    }
}

/// A length of 0 or more. It is read from a text such as `3`, `3mm`, `0.3cm` or `0.125in`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Length(f64);

impl Length {
    /// How many millimetres it is.
    pub fn millimetres(self) -> f64 {
        self.0
    }
}

/// Parts a length into its number and, if it names a unit, the millimetres in one of those.
fn number_and_unit(text: &str) -> Option<(f64, Option<f64>)> {
    let text = text.trim().to_lowercase();
    let units = [("mm", 1.0), ("cm", 10.0), ("in", INCH), ("\"", INCH)];
    let named = units.iter().find_map(|&(name, unit)| Some((text.strip_suffix(name)?, Some(unit))));
    let (number, unit) = named.unwrap_or((&text, None));
    let number: f64 = number.trim().replace(',', ".").parse().ok()?;
    (number.is_finite() && number.is_sign_positive()).then_some((number, unit))
}

impl FromStr for Length {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Length, Self::Err> {
        let (number, unit) = number_and_unit(text).ok_or("write a length such as `3mm` or `0.125in`")?;
        Ok(Length(number * unit.unwrap_or(1.0)))
    }
}

/// The size of a card once it is cut. It is read from a name such as `poker`, or a text such as `63x88` or `2.5x3.5in`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CardSize {
    pub(super) width: f64,
    pub(super) height: f64,
}

/// Poker size.
impl Default for CardSize {
    fn default() -> CardSize {
        let (_, width, height) = NAMED[0];
        CardSize { width, height }
    }
}

impl CardSize {
    fn measured(text: &str) -> Option<CardSize> {
        let (width, height) = text.split_once(['x', 'X', '×'])?;
        let ((width, width_unit), (height, height_unit)) = (number_and_unit(width)?, number_and_unit(height)?);
        Some(CardSize {
            width: width * width_unit.or(height_unit).unwrap_or(1.0),
            height: height * height_unit.or(width_unit).unwrap_or(1.0),
        })
    }
}

impl FromStr for CardSize {
    type Err = String;

    fn from_str(text: &str) -> Result<CardSize, String> {
        if let Some(&(_, width, height)) = NAMED.iter().find(|(name, ..)| name.eq_ignore_ascii_case(text.trim())) {
            return Ok(CardSize { width, height });
        }
        match CardSize::measured(text) {
            Some(size) if size.width.min(size.height) >= SHORTEST_SIDE => Ok(size),
            Some(_) => Err(format!("a side is at least {SHORTEST_SIDE} mm long; for inches, write `2.5x3.5in`")),
            None => {
                let names = NAMED.map(|(name, ..)| name).join(", ");
                Err(format!("write a width and a height, as in `63x88mm` or `2.5x3.5in`, or one of {names}"))
            }
        }
    }
}
