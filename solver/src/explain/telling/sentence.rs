//! A line of the log in pieces, so that it can take in its neighbours.

use cardlaw_lang::english::{count, list, plural, sentence, without_s};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::Sort;

use crate::vm::Game;

/// More cards than this are counted, and not named.
const MOST_NAMED: usize = 13;
/// More cards than this, from several kinds of zone, are gathered.
const MOST_TRACED: usize = 6;

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Words(String),
    /// `None` is a card that the reader did not see.
    Cards(Vec<Option<ItemId>>),
    /// Words whose first is a verb, which agrees with the cards before it.
    Verb(String),
    /// "goes from … to …".
    Goes {
        from: Vec<ZoneId>,
        to: ZoneId,
    },
}

impl<T: Into<String>> From<T> for Piece {
    fn from(words: T) -> Piece {
        Piece::Words(words.into())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Sentence {
    pub pieces: Vec<Piece>,
    /// Whether it may be one of a batch.
    pub may_join: bool,
    /// Whether it moves its card, so that two hidden cards are surely two.
    pub is_move: bool,
    /// Whether it is a line as it stands.
    is_verbatim: bool,
}

impl Sentence {
    pub fn new(pieces: Vec<Piece>) -> Sentence {
        Sentence { pieces, ..Sentence::default() }
    }

    pub fn verbatim(text: String) -> Sentence {
        Sentence { is_verbatim: true, ..Sentence::new(vec![text.into()]) }
    }

    /// Takes in the next, if that says the same of another card.
    pub fn absorb(&mut self, next: &Sentence) -> bool {
        if !(self.may_join && next.may_join && self.pieces.len() == next.pieces.len()) {
            return false;
        }
        let cards = self.pieces.iter().filter(|piece| matches!(piece, Piece::Cards(_))).count();
        let mut growing = Vec::new();
        for (at, pair) in self.pieces.iter().zip(&next.pieces).enumerate() {
            match pair {
                (Piece::Cards(own), Piece::Cards(more)) if cards == 1 || own != more || own.contains(&None) => {
                    let is_new =
                        |card: &Option<ItemId>| if card.is_some() { !own.contains(card) } else { self.is_move };
                    if !more.iter().all(is_new) {
                        return false;
                    }
                    growing.push(at);
                }
                (Piece::Goes { to, .. }, Piece::Goes { to: other, .. }) if to == other => {}
                (own, other) if own == other => {}
                _ => return false,
            }
        }
        // Once one list has grown, no other may.
        let has_grown = |(at, piece): (usize, &Piece)| matches!(piece, Piece::Cards(own) if own.len() > 1 && !growing.contains(&at));
        if growing.len() != 1 || self.pieces.iter().enumerate().any(has_grown) {
            return false;
        }
        for (at, pair) in self.pieces.iter_mut().zip(&next.pieces).enumerate() {
            match pair {
                (Piece::Cards(own), Piece::Cards(more)) if at == growing[0] => own.extend(more),
                (Piece::Goes { from, .. }, Piece::Goes { from: more, .. }) if !from.contains(&more[0]) => {
                    from.extend(more)
                }
                _ => {}
            }
        }
        true
    }

    pub fn line(&self, game: &Game) -> String {
        if self.is_verbatim { self.words(game) } else { sentence(&self.words(game)) }
    }

    pub fn clause(&self, game: &Game) -> String {
        let words = self.words(game);
        if self.is_verbatim { format!("the game says “{}”", words.trim_end_matches('.')) } else { words }
    }

    fn words(&self, game: &Game) -> String {
        let (mut words, mut subjects) = (String::new(), 1);
        for (at, piece) in self.pieces.iter().enumerate() {
            let agreeing = move |verb: &str| if subjects == 1 { verb.to_owned() } else { without_s(verb) };
            words += &match piece {
                Piece::Words(words) => words.clone(),
                Piece::Cards(cards) => {
                    subjects = cards.len().max(1);
                    let is_gathered = matches!(self.pieces.get(at + 1), Some(Piece::Goes { from, .. }) if is_gathering(game, from, subjects));
                    if is_gathered { count(subjects, "card") } else { card_names(game, cards) }
                }
                Piece::Verb(words) => {
                    // "No longer" and "now" may come first.
                    let start = ["no longer ", "now "].into_iter().find(|own| words.trim_start().starts_with(own));
                    let (start, rest) = (start.unwrap_or_default(), &words.trim_start()[start.map_or(0, str::len)..]);
                    let (verb, rest) = rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
                    format!(" {start}{}{rest}", agreeing(verb))
                }
                Piece::Goes { from, to } => {
                    let to = game.term((*to).into(), Sort::Zone, None);
                    match is_gathering(game, from, subjects) {
                        true => format!(" are gathered into {to}"),
                        false => format!(" {} from {} to {to}", agreeing("goes"), places(game, from)),
                    }
                }
            };
        }
        words
    }
}

fn is_gathering(game: &Game, from: &[ZoneId], cards: usize) -> bool {
    let kind = |zone: &ZoneId| game.schema().zones[*zone].kind;
    from.len() > 1 && cards > MOST_NAMED || cards > MOST_TRACED && from.iter().any(|zone| kind(zone) != kind(&from[0]))
}

/// In an order of their own, since the order in which hidden cards left them could be a secret.
fn places(game: &Game, zones: &[ZoneId]) -> String {
    let (mut zones, schema) = (zones.to_vec(), game.schema());
    zones.sort();
    let place = |alike: &[ZoneId]| match alike {
        [one] => game.term((*one).into(), Sort::Zone, None),
        _ if schema.zone_kind(alike[0]).in_the_middle => format!("the {}", game.zone_term(alike[0])),
        _ => {
            let owners = alike.iter().filter_map(|&zone| schema.zones[zone].owner).map(|seat| format!("{seat}'s"));
            format!("{} {}", list(owners, "and"), plural(&game.zone_term(alike[0])))
        }
    };
    list(zones.chunk_by(|a, b| schema.zones[*a].kind == schema.zones[*b].kind).map(place), "and")
}

/// "Oak Arm, 3 Pennies and 2 cards".
pub fn card_names(game: &Game, cards: &[Option<ItemId>]) -> String {
    let (schema, mut piles) = (game.schema(), Vec::<(&str, usize)>::new());
    for name in cards.iter().flatten().map(|&card| schema.item_name(card)) {
        match piles.iter().position(|(own, _)| *own == name) {
            Some(at) => piles[at].1 += 1,
            None if piles.len() == MOST_NAMED => return count(cards.len(), "card"),
            None => piles.push((name, 1)),
        }
    }
    let pile = |&(name, copies): &(&str, usize)| match copies {
        1 => name.to_owned(),
        _ if name.chars().skip(1).all(char::is_lowercase) => count(copies, name),
        _ => format!("{copies} copies of {name}"),
    };
    let other = if piles.is_empty() { "card" } else { "other card" };
    let unseen = match cards.iter().filter(|card| card.is_none()).count() {
        0 => cards.is_empty().then(|| "nothing".to_owned()),
        1 => Some(if piles.is_empty() { "a card" } else { "another card" }.to_owned()),
        several => Some(count(several, other)),
    };
    list(piles.iter().map(pile).chain(unseen), "and")
}
