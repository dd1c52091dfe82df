//! The same games at each value of one setting, and where they are even.

use cardlaw_lang::card_settings::card_and_key;
use cardlaw_lang::diagnostic::fit_to_print;
use cardlaw_lang::english::list;
use cardlaw_lang::ids::CardId;
use serde::Serialize;

use super::effects::Effect;
use crate::Game;
use crate::playtest::summary::{Rate, Summary};

/// Each has a bot trained for it. A longer range is gone through in larger steps.
const MOST_VALUES: u64 = 11;

/// A setting's name and the values to try, parsed from `Ante=1..4`, `Ante=1,2,5` or `Island.Cost=6..9`.
#[derive(Clone, Debug)]
pub struct SweepRange {
    name: String,
    values: Vec<String>,
}

impl std::str::FromStr for SweepRange {
    type Err = String;

    /// `Ante=1..4` or `Ante=1,2,5`. A range may stand inside a text, as in `Well.Description=Draw 2..4 cards.`
    fn from_str(text: &str) -> Result<SweepRange, String> {
        const FORM: &str = "write it as Option=1..4, Option=1,2,5 or Card.Cost=1..4";
        let (name, values) = text.split_once('=').ok_or(FORM)?;
        let values: Vec<String> = match values.split_once("..") {
            Some((before, after)) => {
                let is_numeral = |letter: char| letter.is_ascii_digit() || letter == '-';
                let (before, after) = (before.trim_end(), after.trim_start());
                let (start, end) = (before.trim_end_matches(is_numeral), after.trim_start_matches(is_numeral));
                let ends = [&before[start.len()..], &after[..after.len() - end.len()]].map(str::parse::<i32>);
                let is_fraction =
                    start.ends_with('.') || end.strip_prefix('.').is_some_and(|rest| rest.starts_with(is_numeral));
                let ([Ok(low), Ok(high)], false) = (ends, is_fraction) else {
                    return Err(format!("a range has whole numbers; {FORM}"));
                };
                if end.starts_with(',') && end[1..].trim().parse::<i32>().is_ok() || start.ends_with(',') {
                    return Err(format!("give a range or a list, and not both; {FORM}"));
                }
                let step = u64::from(low.abs_diff(high)).div_ceil(MOST_VALUES - 1).max(1) as usize;
                let numbers = (low.min(high)..low.max(high)).step_by(step).chain([low.max(high)]);
                numbers.map(|number| format!("{start}{number}{end}").trim().to_owned()).collect()
            }
            None => values.split(',').map(|value| value.trim().to_owned()).collect(),
        };
        if !(2..=MOST_VALUES as usize).contains(&values.len()) {
            return Err(format!("give 2 to {MOST_VALUES} values; {FORM}"));
        }
        Ok(SweepRange { name: name.trim().to_owned(), values })
    }
}

impl SweepRange {
    pub(super) fn settings(&self) -> impl Iterator<Item = (String, String)> {
        self.values.iter().map(|value| (self.name.clone(), value.clone()))
    }

    /// The card that it is a number on.
    pub(super) fn card(&self, game: &Game) -> Option<CardId> {
        game.inner.schema().cards.find(&card_and_key(&self.name)?.0)
    }
}

/// The same games at each value of one setting.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Sweep {
    /// The setting's name.
    pub name: String,
    /// Whether it is a number on a card.
    pub has_card: bool,
    /// Whether every value gave the very same games.
    pub is_idle: bool,
    /// One for each value.
    pub points: Vec<Point>,
    /// For the card, the seats and the decks, as far as the game has them.
    pub even: Vec<Even>,
}

/// The games at one value of a setting.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Point {
    /// As it was written.
    pub value: String,
    /// What the card is worth, if the setting is on one and there were enough pairs.
    pub card: Option<Effect>,
    /// Each seat's wins.
    pub seats: Vec<Rate>,
    /// Each deck list's, in the order of the summary's.
    pub decks: Vec<Rate>,
    /// The games that did not come to an end.
    pub unfinished: u64,
}

/// Where a sweep is balanced.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Even {
    /// `card`, `seats` or `decks`.
    pub measure: &'static str,
    /// The value that comes nearest.
    pub nearest: String,
    /// Those that cannot be told from even.
    pub values: Vec<String>,
    /// The same, in a sentence.
    pub words: String,
}

/// How far the best is from the worst, and whether their intervals meet.
fn spread(rates: &[Rate]) -> Option<(f64, bool)> {
    let by_rate = |a: &&Rate, b: &&Rate| a.rate.total_cmp(&b.rate);
    let (worst, best) = rates.iter().min_by(by_rate).zip(rates.iter().max_by(by_rate)).filter(|_| rates.len() > 1)?;
    Some((best.rate - worst.rate, best.low <= worst.high))
}

impl Sweep {
    pub(super) fn new(range: &SweepRange, results: Vec<(Summary, Option<Effect>)>) -> Sweep {
        let course = |own: &Summary| (own.decisions, own.choices, own.wins.clone(), own.mean_scores.clone());
        let is_idle = results.windows(2).all(|two| course(&two[0].0) == course(&two[1].0));
        let point = |(value, (summary, card)): (&String, (Summary, _))| Point {
            value: fit_to_print(value),
            card,
            decks: summary.decks.iter().map(|deck| deck.win_rate).collect(),
            unfinished: summary.games - summary.finished,
            seats: summary.win_rates,
        };
        let points: Vec<Point> = range.values.iter().zip(results).map(point).collect();
        let even = |measure: &'static str, subject: &str, distance: &dyn Fn(&Point) -> Option<(f64, bool)>| {
            let measured = || points.iter().filter_map(|point| Some((point.value.clone(), distance(point)?)));
            let (nearest, _) = measured().min_by(|(_, a), (_, b)| a.0.total_cmp(&b.0))?;
            let values: Vec<String> = measured().filter(|(_, (_, is_even))| *is_even).map(|(value, _)| value).collect();
            let words = match values.len() {
                0 => format!("{subject} even at none of these. The nearest is {nearest}"),
                1 => format!("{subject} even at {}", values[0]),
                all if all == points.len() => format!("{subject} even at all of these, as far as these games can tell"),
                _ => format!("{subject} even at {}, and nearest at {nearest}", list(values.iter().cloned(), "and")),
            };
            Some(Even { measure, nearest, values, words: format!("{}.", words.trim_end_matches('.')) })
        };
        let even = [
            even("card", "The card is", &|point| {
                point.card.as_ref().map(|card| (card.effect.abs(), card.flag.is_none()))
            }),
            even("seats", "The seats are", &|point| spread(&point.seats)),
            even("decks", "The decks are", &|point| spread(&point.decks)),
        ];
        let (name, has_card) = (fit_to_print(&range.name), card_and_key(&range.name).is_some());
        Sweep { name, has_card, is_idle, even: even.into_iter().flatten().filter(|_| !is_idle).collect(), points }
    }
}
