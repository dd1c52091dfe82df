//! What a card's face shows, at the table and on paper. `table/page/cards.css` styles both.

use cardlaw_lang::english::spaced;
use cardlaw_solver::{CardText, Stat};
use serde::Serialize;

const SUITS: [(&str, char); 4] = [("Clubs", '♣'), ("Diamonds", '♦'), ("Spades", '♠'), ("Hearts", '♥')];
const RANKS: [&str; 13] =
    ["Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten", "Jack", "Queen", "King", "Ace"];
const HUES: [(&str, u32); 6] =
    [("Red", 25), ("Orange", 55), ("Yellow", 95), ("Green", 145), ("Blue", 255), ("Purple", 305)];
/// A card at the table has room for its numbers, for all that has changed, and for this many other values.
const MOST_WORDS: usize = 2;

/// All that the copies of a card show alike, but for its name, its text and its art.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Face {
    /// The classes that its element has beside `card`.
    pub classes: &'static str,
    pub hue: u32,
    /// The line under its name.
    pub types: String,
    /// What stands in the place of missing art.
    pub initial: String,
    pub pips: Option<Pips>,
    pub badges: Vec<Badge>,
}

/// The rank and suit of a card from the standard deck.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Pips {
    pub rank: String,
    pub suit: String,
    /// Such as "Ten of Clubs".
    pub label: String,
    /// Its place in a hand that the game does not sort.
    pub order: usize,
}

/// One value on a card.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Badge {
    pub property: String,
    pub label: String,
    /// A flag has no value: its label says that it is true.
    pub value: String,
    pub kind: BadgeKind,
    pub is_changed: bool,
    /// Whether the table leaves it off the card, and shows it only in the card's note.
    pub is_in_note: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum BadgeKind {
    Number,
    Flag,
    Word,
}

impl Badge {
    fn new((property, value): &Stat, is_changed: bool) -> Badge {
        let digits = value.strip_prefix('-').unwrap_or(value);
        let is_number = !digits.is_empty() && digits.chars().all(|digit| digit.is_ascii_digit() || digit == '.');
        let (kind, value) = match value.as_str() {
            "true" => (BadgeKind::Flag, ""),
            "false" => (BadgeKind::Word, "no"),
            number if is_number => (BadgeKind::Number, number),
            word => (BadgeKind::Word, word),
        };
        // A name with a space in it is a label that the designer has worded already.
        let name = if property.contains(' ') { property.clone() } else { spaced(property) };
        let label = name.strip_prefix("Is ").unwrap_or(&name).to_owned();
        Badge { property: property.clone(), label, value: value.to_owned(), kind, is_changed, is_in_note: false }
    }
}

impl Pips {
    fn of(stats: &[Stat]) -> Option<Pips> {
        let value = |property: &str| stats.iter().find(|(own, _)| own == property).map(|(_, value)| value.as_str());
        let (rank_name, suit_name) = (value("Rank")?, value("Suit")?);
        let rank = RANKS.iter().position(|&own| own == rank_name)?;
        let suit = SUITS.iter().position(|&(own, _)| own == suit_name)?;
        Some(Pips {
            rank: if rank + 2 <= 10 { (rank + 2).to_string() } else { rank_name[..1].to_owned() },
            // The selector asks for the plain sign, and not an emoji.
            suit: format!("{}\u{fe0e}", SUITS[suit].1),
            label: format!("{rank_name} of {suit_name}"),
            order: suit * RANKS.len() + rank,
        })
    }
}

/// A card that has the name of a colour among its values is drawn in it. Other cards of one type share a colour.
fn hue(card: &CardText) -> u32 {
    let named = card.stats.iter().find_map(|(_, value)| HUES.iter().find(|(colour, _)| colour == value));
    let word = card.types.first().unwrap_or(&card.name);
    named.map_or_else(|| word.chars().fold(200, |sum, letter| (sum * 47 + u32::from(letter) * 11) % 360), |own| own.1)
}

impl Face {
    pub fn new(card: &CardText) -> Face {
        let pips = Pips::of(&card.stats);
        let is_plain = card.stats.iter().any(|(_, value)| value == "White" || value == "Black");
        let is_in_pips = |property: &str| pips.is_some() && ["Rank", "Suit"].contains(&property);
        let printed = card.stats.iter().filter(|(property, value)| !value.is_empty() && !is_in_pips(property));
        let badges = printed.map(|stat| Badge::new(stat, false)).collect();
        let mut face = Face {
            classes: match &pips {
                Some(pips) if pips.suit.starts_with(['♥', '♦']) => "standard red",
                Some(_) => "standard black",
                None if is_plain => "plain",
                None => "",
            },
            hue: hue(card),
            types: card.types.iter().map(|name| spaced(name)).collect::<Vec<_>>().join(" · "),
            initial: card.name.chars().take(if card.name.chars().count() <= 2 { 2 } else { 1 }).collect(),
            pips,
            badges,
        };
        face.badges = face.badges_with(&[]);
        face
    }

    /// The badges of a copy on which these values have changed. The numbers come first, in their printed order.
    pub fn badges_with(&self, changes: &[Stat]) -> Vec<Badge> {
        let mut badges = self.badges.clone();
        for change in changes.iter().map(|stat| Badge::new(stat, true)) {
            match badges.iter_mut().find(|printed| printed.property == change.property) {
                Some(printed) => *printed = change,
                None => badges.push(change),
            }
        }
        badges.sort_by_key(|badge| badge.kind != BadgeKind::Number);
        let mut words = 0;
        for badge in badges.iter_mut().filter(|badge| !badge.is_changed) {
            let is_word = badge.kind != BadgeKind::Number;
            words += usize::from(is_word);
            badge.is_in_note = self.pips.is_some() || is_word && words > MOST_WORDS;
        }
        badges
    }
}
