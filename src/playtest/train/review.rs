//! How well a trained bot plays, and what it does, in words.

use std::collections::BTreeMap;

use cardlaw_lang::english::spaced;
use cardlaw_lang::ids::Seat;
use cardlaw_solver::{Bot, MoveUsage, Policy, Usage, seed_of_game};
use serde::Serialize;

use crate::playtest::matchups::rota;
use crate::playtest::run::Run;
use crate::playtest::summary::Rate;
use crate::playtest::text::{paragraph, section, table};
use crate::playtest::workers::{Solvers, Workers};
use crate::{Error, Game, Text};

/// Each part of a review ends at whichever comes first.
const GAMES: u64 = 400;
const DECISIONS: u64 = 150_000;
const MOST_STRATEGIES: usize = 4;
/// So many of one operation's cards have a line.
const MOST_CARDS: usize = 10;
const MOST_SHUNNED: usize = 30;
/// A move that is made at fewer of its chances is said to be shunned.
const SELDOM: f64 = 0.02;

/// How well a bot plays, and what it does.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Review {
    /// Against `random`, and the first few of the game's own bots.
    pub against: Vec<Contest>,
    /// The commonest first.
    pub habits: Vec<Habit>,
    #[serde(skip)]
    keeps_score: bool,
}

/// The bot has one seat and its partners', and the rival the rest. Where all are partners, each plays by itself.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Contest {
    /// The rival's name.
    pub rival: String,
    /// How many they played.
    pub games: u64,
    /// The bot's.
    pub wins: Rate,
    /// Those of one of the rival's seats.
    pub rival_wins: Rate,
    /// The bot's mean score.
    pub score: f64,
    /// The rival's.
    pub rival_score: f64,
}

/// One kind of move that a bot could make.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Habit {
    /// Its operation, in words.
    pub operation: String,
    /// Its card, if it has one.
    pub card: Option<String>,
    /// How often one seat makes it in a game.
    pub per_game: f64,
    /// Of the decisions at which it could be made, and something else could.
    pub share: f64,
    /// The rounds between which four in five were made.
    pub rounds: [u32; 2],
}

impl Review {
    pub(super) fn new(run: &Run, game: &Game, bot: &Bot, workers: &mut Workers) -> Result<Review, Error> {
        let strategies = game.inner.code().strategies.iter().enumerate().take(MOST_STRATEGIES);
        let rivals = [("random", Policy::Random)]
            .into_iter()
            .chain(strategies.map(|(at, own)| (&*own.name, Policy::Strategy(at))));
        let against =
            rivals.map(|(name, policy)| Contest::new(run, game, [bot, &Bot { policy, playouts: None }], name, workers));
        let against = against.collect::<Result<_, _>>()?;

        let (series, mut move_usage) = (run.series(game, std::slice::from_ref(bot)), MoveUsage::default());
        let play = |number: u64, solvers: &mut Solvers| {
            MoveUsage::new(
                &series,
                seed_of_game(run.seed, number),
                rota(&game.inner, run.players, number).1,
                &mut solvers[0],
            )
        };
        workers.run(&run.budget("Watching it", 0..GAMES, None), play, |one| {
            move_usage.add(one);
            Ok(move_usage.decisions < DECISIONS)
        })?;
        let schema = game.inner.schema();
        let habit = |(&(operation, card), usage): (_, &Usage)| Habit {
            operation: spaced(schema.operations.name(operation)),
            card: Option::map(card, |card| schema.cards.name(card).to_owned()),
            per_game: usage.made() as f64 / move_usage.seats as f64,
            share: usage.made() as f64 / usage.chances as f64,
            rounds: [0.1, 0.9].map(|share| usage.round_at(share)),
        };
        let mut habits: Vec<Habit> = move_usage.usages.iter().map(habit).collect();
        habits.sort_by(|a, b| b.per_game.total_cmp(&a.per_game));
        Ok(Review { against, habits, keeps_score: game.inner.code().keeps_score() })
    }

    /// As `cardlaw train` prints it.
    pub fn text(&self) -> Text {
        let contest = |own: &Contest| {
            let scores =
                if self.keeps_score { format!("{:.1} to {:.1}", own.score, own.rival_score) } else { String::new() };
            [own.rival.clone(), own.games.to_string(), own.wins.to_string(), own.rival_wins.to_string(), scores]
        };
        let header =
            ["Against", "Games", "It wins", "Its rival wins", if self.keeps_score { "Mean scores" } else { "" }];
        let mut text = section("How well it plays", &table(header, self.against.iter().map(contest)));
        let mut by_operation = BTreeMap::<&str, Vec<&Habit>>::new();
        self.habits.iter().for_each(|habit| by_operation.entry(&habit.operation).or_default().push(habit));
        let mut shunned = String::new();
        let rows = by_operation.iter().flat_map(|(operation, habits)| {
            let (usual, seldom): (Vec<&Habit>, Vec<&Habit>) =
                habits.iter().partition(|habit| habit.share >= SELDOM || habit.per_game >= 0.5);
            if !seldom.is_empty() {
                let cards = seldom
                    .iter()
                    .filter_map(|habit| habit.card.as_deref())
                    .take(MOST_SHUNNED)
                    .collect::<Vec<_>>()
                    .join(", ");
                let cards = if seldom.len() > MOST_SHUNNED {
                    format!("{cards} and {} more", seldom.len() - MOST_SHUNNED)
                } else {
                    cards
                };
                shunned += &paragraph(&if cards.is_empty() {
                    format!("{operation}, hardly ever")
                } else {
                    format!("{operation}, hardly ever: {cards}")
                });
            }
            let more = (usual.len() > MOST_CARDS).then(|| {
                vec![format!("and {} more", usual.len() - MOST_CARDS), String::new(), String::new(), String::new()]
            });
            usual.into_iter().take(MOST_CARDS).map(Habit::cells).chain(more)
        });
        let rows = table(["", "A game", "Mostly in", "When it can"], rows);
        text += &section("What it does when it has a choice", &(rows + &shunned));
        Text(text)
    }
}

impl Habit {
    fn cells(&self) -> Vec<String> {
        let [first, last] = self.rounds;
        vec![
            self.card.as_ref().map_or(self.operation.clone(), |card| format!("{}: {card}", self.operation)),
            format!("{:.1}", self.per_game),
            if first == last { format!("round {first}") } else { format!("rounds {first} to {last}") },
            format!("{:.0}%", 100.0 * self.share),
        ]
    }
}

impl Contest {
    fn new(
        run: &Run,
        game: &Game,
        [bot, rival]: [&Bot; 2],
        name: &str,
        workers: &mut Workers,
    ) -> Result<Contest, Error> {
        let (schema, players) = (game.inner.schema(), run.players);
        let play = |number: u64, solvers: &mut Solvers| {
            let (seat, decks) = rota(&game.inner, players, number);
            let (seats, team) = ((0..players).map(Seat::at), schema.team(seat));
            let mut play_with = |bots: &[Bot]| {
                run.series(game, bots).play(seed_of_game(run.seed, number), decks.clone(), &mut solvers[0])
            };
            let own = play_with(
                &seats.clone().map(|other| if team.has(other) { bot } else { rival }).cloned().collect::<Vec<_>>(),
            );
            let (other, theirs) = match seats.cycle().skip(seat.index()).take(players).find(|&other| !team.has(other)) {
                Some(other) => (other, own.clone()),
                None => (seat, play_with(std::slice::from_ref(rival))),
            };
            let results = [(seat, &own), (other, &theirs)].map(|(seat, playout)| {
                (
                    playout.position.winners().any(|winner| winner == seat),
                    playout.position.scores().nth(seat.index()).unwrap_or(0),
                )
            });
            (results, own.decisions.max(theirs.decisions))
        };
        let (mut games, mut decisions, mut sums) = (0, 0, [(0, 0.0); 2]);
        workers.run(&run.budget(&format!("Against {name}"), 0..GAMES, None), play, |(results, length)| {
            for ((wins, scores), (has_won, score)) in sums.iter_mut().zip(results) {
                (*wins, *scores) = (*wins + u64::from(has_won), *scores + score as f64 / schema.score_scale() as f64);
            }
            (games, decisions) = (games + 1, decisions + length);
            Ok(decisions < DECISIONS)
        })?;
        let [(wins, score), (rival_wins, rival_score)] =
            sums.map(|(wins, scores)| (Rate::new(wins, games), scores / games.max(1) as f64));
        Ok(Contest { rival: name.to_owned(), games, wins, rival_wins, score, rival_score })
    }
}
