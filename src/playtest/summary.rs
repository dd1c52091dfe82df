//! What a run comes to.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::comparison::Comparison;
use super::matchups::DeckRecord;
use super::record::{Fate, Trouble};
use super::run::Run;
use super::totals::{Tally, Totals};
use crate::Game;

const BARS: u64 = 24;

/// What many games came to. It serialises as the answer of `cardlaw simulate --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The game's name.
    pub game: String,
    /// The options that it was loaded with, as flags of the command.
    pub changes: Vec<String>,
    /// As text, since many JSON readers round a large number.
    pub seed: String,
    /// A game this long was left unfinished.
    pub max_decisions: u64,
    /// The number of the first game.
    pub first_game: u64,
    /// Who played each seat.
    pub bots: Vec<String>,
    /// How many games were played.
    pub games: u64,
    /// Whether the run was stopped early.
    pub interrupted: bool,
    /// The games that reached `End`.
    pub finished: u64,
    /// Those in which a seat had no legal move.
    pub stalled: u64,
    /// Those that grew too long.
    pub unfinished: u64,
    /// Those in which a rule failed.
    pub errors: u64,
    /// In all the games together.
    pub decisions: u64,
    /// The legal moves of all those decisions.
    pub choices: u64,
    /// Each seat's wins, shared ones too.
    pub wins: Vec<u64>,
    /// The same, as shares of all the games.
    pub win_rates: Vec<Rate>,
    /// Deck against deck, if any two deck lists met.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub decks: Vec<DeckRecord>,
    /// The finished games with no winner.
    pub won_by_nobody: u64,
    /// Those with several.
    pub shared_wins: u64,
    /// Each seat's, over the finished games.
    pub mean_scores: Vec<f64>,
    /// Whether the game has scores at all.
    #[serde(skip)]
    pub keeps_score: bool,
    /// How long the games were.
    pub length: Length,
    /// How the games ended, the commonest way first.
    pub endings: Vec<Count>,
    /// By sentence, the games in which its search was the first to give up.
    pub gave_up: Vec<Count>,
    /// How often the Datalog solver ran, in a simulation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub solver_runs: Option<u64>,
    /// What each card and rule did, if that was counted.
    #[serde(flatten)]
    pub stats: Option<Stats>,
    /// What a variant changed, if there was one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    /// What went wrong, in the game or in its variants.
    #[serde(skip)]
    pub troubles: Vec<Trouble>,
}

/// A share, with Wilson's 95% interval.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Rate {
    /// From 0 to 1.
    pub rate: f64,
    /// The interval's lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

/// The lengths of some games, in decisions.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Length {
    /// The least.
    pub shortest: u64,
    /// The middle one.
    pub median: u64,
    /// The greatest.
    pub longest: u64,
    /// How many games lie in each range of lengths.
    #[serde(skip)]
    pub bars: Vec<Count>,
}

/// How often something happened.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Count {
    /// What it was.
    pub name: String,
    /// How often.
    pub count: u64,
}

/// What each card and rule did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// The best to draw come first.
    pub cards: Vec<Card>,
    /// The cards that no move ever offered to play.
    pub never_playable: Vec<String>,
    /// The triggers and replacements that never ran.
    pub never_fired: Vec<String>,
    /// The rules that never stood in the way of a move.
    pub never_blocked: Vec<String>,
    /// How many moves each rule blocked, the most first.
    pub blocks: Vec<Count>,
}

/// What one card did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Card {
    /// Its name.
    pub name: String,
    /// How often it was drawn.
    pub drawn: u64,
    /// How often it was played.
    pub played: u64,
    /// Of the seats that drew it in a finished game, if any did.
    pub wins_when_drawn: Option<Rate>,
    /// Likewise, of those that played it.
    pub wins_when_played: Option<Rate>,
}

impl Rate {
    pub(super) fn new(hits: u64, tries: u64) -> Rate {
        const Z: f64 = 1.96;
        let (rate, tries) = (hits as f64 / tries.max(1) as f64, tries as f64);
        let reach = Z * (rate * (1.0 - rate) * tries + Z * Z / 4.0).sqrt();
        let [low, high] =
            [-reach, reach].map(|reach| ((hits as f64 + Z * Z / 2.0 + reach) / (tries + Z * Z)).clamp(0.0, 1.0));
        Rate { rate, low, high }
    }
}

impl std::fmt::Display for Rate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.1}% ({:.1} to {:.1})", 100.0 * self.rate, 100.0 * self.low, 100.0 * self.high)
    }
}

impl Fate {
    pub(super) fn word(self) -> &'static str {
        match self {
            Fate::Finished(_) => "finished",
            Fate::Stalled => "stalled",
            Fate::Unfinished => "unfinished",
            Fate::Error => "error",
        }
    }

    pub(super) fn describe(self, game: &Game) -> String {
        if let Fate::Finished(Some(ending)) = self {
            game.inner.describe_ending(ending)
        } else {
            self.word().to_owned()
        }
    }
}

/// Adds up those of one name, and puts the largest first.
fn ranked(counts: impl Iterator<Item = (String, u64)>) -> Vec<Count> {
    let mut sums: BTreeMap<String, u64> = BTreeMap::new();
    counts.for_each(|(name, count)| *sums.entry(name).or_default() += count);
    let mut ranked: Vec<Count> = sums.into_iter().map(|(name, count)| Count { name, count }).collect();
    ranked.sort_by_key(|entry| Reverse(entry.count));
    ranked
}

impl Summary {
    pub(super) fn new(game: &Game, run: &Run, bots: Vec<String>, totals: &Totals) -> Summary {
        let finished = totals.count(|fate| matches!(fate, Fate::Finished(_)));
        let steps = finished.max(1) as f64 * game.inner.schema().score_scale() as f64;
        Summary {
            game: game.name().to_owned(),
            seed: run.seed.to_string(),
            changes: game.changes.to_vec(),
            max_decisions: run.max_decisions,
            first_game: 0,
            bots,
            games: totals.games,
            interrupted: run.control.is_stopped(),
            finished,
            stalled: totals.count(|fate| fate == Fate::Stalled),
            unfinished: totals.count(|fate| fate == Fate::Unfinished),
            errors: totals.errors,
            decisions: totals.decisions,
            choices: totals.choices,
            wins: totals.wins.clone(),
            win_rates: totals.wins.iter().map(|&wins| Rate::new(wins, totals.games)).collect(),
            decks: totals.matchups.records(game),
            won_by_nobody: totals.won_by_nobody,
            shared_wins: totals.shared_wins,
            mean_scores: totals.scores.iter().map(|total| *total as f64 / steps).collect(),
            keeps_score: game.inner.code().keeps_score(),
            length: Length::new(totals),
            endings: ranked(totals.fates.iter().map(|(fate, games)| (fate.describe(game), *games))),
            gave_up: ranked(totals.gave_up.iter().map(|(span, games)| (game.inner.quote_with_place(*span), *games))),
            solver_runs: None,
            stats: None,
            comparison: None,
            troubles: Vec::new(),
        }
    }

    pub(super) fn per_game(&self, total: u64) -> f64 {
        total as f64 / self.games.max(1) as f64
    }

    pub(super) fn choices_per_decision(&self) -> f64 {
        self.choices as f64 / self.decisions.max(1) as f64
    }
}

impl Length {
    fn new(Totals { lengths, games, .. }: &Totals) -> Length {
        let [shortest, longest] =
            [lengths.keys().next(), lengths.keys().next_back()].map(|length| length.copied().unwrap_or(0));
        let mut so_far = 0;
        let median = lengths.iter().find(|(_, count)| {
            so_far += **count;
            2 * so_far >= *games
        });
        let width = (longest - shortest) / BARS + 1;
        let bar = |from: u64| {
            let name = if width == 1 { from.to_string() } else { format!("{from} to {}", from + width - 1) };
            Count { name, count: lengths.range(from..from + width).map(|(_, count)| count).sum() }
        };
        Length {
            shortest,
            median: median.map_or(0, |(length, _)| *length),
            longest,
            bars: (shortest..=longest).step_by(width as usize).map(bar).collect(),
        }
    }
}

impl Stats {
    pub(super) fn new(game: &Game, totals: &Totals) -> Stats {
        let known = &game.inner.schema().cards;
        let rate = |tally: Tally| (tally.seats > 0).then(|| Rate::new(tally.winners, tally.seats));
        let card = |id| {
            let own = totals.cards.get(&id).copied().unwrap_or_default();
            Card {
                name: known.name(id).to_owned(),
                drawn: own.drawn.times,
                played: own.played.times,
                wins_when_drawn: rate(own.drawn),
                wins_when_played: rate(own.played),
            }
        };
        let exists = |&id: &_| known[id].copies > 0 || known[id].is_created;
        let mut cards: Vec<Card> = known.ids().filter(exists).map(card).collect();
        let worth = |card: &Card| card.wins_when_drawn.or(card.wins_when_played).map_or(-1.0, |wins| wins.rate);
        cards.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        // In poker no card is ever played, and that is no fault of any one.
        let has_plays = totals.cards.values().any(|card| card.was_playable);
        let is_unplayable =
            |id: &_| has_plays && exists(id) && !totals.cards.get(id).is_some_and(|card| card.was_playable);
        let rules: Vec<_> = game.inner.counted_rules().collect();
        let counts = |blocks: bool, own_only: bool| {
            let wanted = rules.iter().filter(|rule| rule.blocks == blocks && (rule.is_own || !own_only));
            ranked(wanted.map(|rule| (rule.title.clone(), totals.rules.get(&rule.id).copied().unwrap_or(0))))
        };
        let idle = |blocks: bool| {
            counts(blocks, true).into_iter().filter(|rule| rule.count == 0).map(|rule| rule.name).collect()
        };
        Stats {
            cards,
            never_playable: known.ids().filter(is_unplayable).map(|id| known.name(id).to_owned()).collect(),
            never_fired: idle(false),
            never_blocked: idle(true),
            blocks: counts(true, false).into_iter().filter(|rule| rule.count > 0).collect(),
        }
    }

    pub(super) fn idle(&self) -> impl Iterator<Item = (&str, &[String])> {
        let lists = [
            ("Cards that were never playable", &self.never_playable),
            ("Rules that never fired", &self.never_fired),
            ("Rules that never blocked", &self.never_blocked),
        ];
        lists.into_iter().filter(|(_, names)| !names.is_empty()).map(|(title, names)| (title, &names[..]))
    }
}
