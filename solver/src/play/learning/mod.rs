//! Learning a policy by self-play, with REINFORCE.
//!
//! Each deal is played several times, and a seat leans towards the moves of the plays that went best for it, so the luck
//! of the deal cancels out. A step depends only on the seed and on how many came before it.

mod usage;

use std::sync::atomic::Ordering;

use cardlaw_lang::ids::Seat;
use rustc_hash::FxHashMap;
pub use usage::{MoveUsage, Usage};

use super::bots::features::{Feature, Row};
use super::bots::model::add;
use super::bots::policy::PolicyState;
use super::playout::lead;
use super::{Model, Series};
use crate::position::{Position, Setup, Solver, Status};
use crate::state::Rng;

/// How many times one deal is played.
const PLAYS: usize = 8;
/// A decision counts for less by this factor, for each that comes after it. A long game is won near its end.
const DISCOUNT: f32 = 0.998;
/// The weights of a game's decisions are scaled back before they grow past this.
const HEAVIEST: f32 = 1e12;
/// Odds that differ less from what came about teach nothing.
const NEGLIGIBLE: f32 = 0.002;
/// How far a step moves a weight at first. It slows after so many steps, and the entropy bonus fades.
const RATE: f32 = 0.1;
const DECAY_STEPS: f32 = 100.0;
/// The reward for staying unsure, at first and for good. It keeps the bot from settling on the first plan that works.
const ENTROPY_BONUS: [f32; 2] = [0.03, 0.004];
/// The pull of each weight towards 0, which keeps any move from being ruled out for good.
const DECAY: f32 = 0.003;
/// It keeps one rare feature from moving a weight as far as many would.
const FLOOR: f32 = 2.0;

/// One game of practice.
pub struct Episode {
    /// By seat and feature: the way to make its moves likelier, and the way to leave it less sure.
    traces: Vec<FxHashMap<Feature, [Row; 2]>>,
    /// What the traces are to be divided by.
    weight: f32,
    /// By seat: whether it won, its lead, and its score.
    results: Vec<[f64; 3]>,
    pub decisions: u64,
    pub is_finished: bool,
}

#[derive(Clone, Copy, Default)]
struct Progress {
    /// The running mean of the gradient's square.
    squares: Row,
    /// The running mean of the weights, which is steadier than they are.
    mean: Row,
}

pub struct Learner {
    model: Model,
    progress: FxHashMap<Feature, Progress>,
    steps: u32,
}

impl Learner {
    /// How many games make one step.
    pub const BATCH: u64 = 8 * PLAYS as u64;

    pub fn new(model: Model) -> Learner {
        let progress =
            model.rows.iter().map(|(feature, row)| (*feature, Progress { mean: *row, ..Progress::default() }));
        Learner { progress: progress.collect(), model, steps: 0 }
    }

    /// The deal that the game of this number is a play of.
    pub fn deal_of(number: u64) -> u64 {
        number / PLAYS as u64
    }

    /// The series' own bots have no part in it.
    pub fn practise(&self, series: &Series, setup: &Setup, luck: u64, solver: &mut Solver) -> Episode {
        let (mut position, mut policy_state) =
            (Position::start(series.game, setup, solver), PolicyState::new(Rng::apart(luck)));
        let mut episode = Episode {
            traces: vec![FxHashMap::default(); series.players],
            weight: 1.0,
            results: Vec::new(),
            decisions: 0,
            is_finished: false,
        };
        while !position.moves().is_empty()
            && episode.decisions < series.most_decisions
            && !series.stop.load(Ordering::Relaxed)
        {
            let mut chosen = 0;
            if position.moves().len() > 1 {
                self.model.weigh(&position, position.context(solver.meter()), &mut policy_state, 1.0);
                chosen = policy_state.rng.by_odds(&policy_state.odds);
                episode.note(position.deciding(), &policy_state, chosen);
            }
            let action = position.moves()[chosen];
            policy_state.habits.note(series.game, &action);
            position.play(solver, action);
            episode.decisions += 1;
        }
        let merits = position.merits();
        let result = |seat: Seat| {
            [u8::from(position.has_won(seat)).into(), lead(series.game.schema(), &merits, seat), merits[seat.index()]]
        };
        episode.results = position.state.world.seats().map(result).collect();
        episode.is_finished = matches!(position.status(), Status::Finished);
        position.recycle(solver);
        episode
    }

    /// Takes one step, from a batch of games in the order of their numbers.
    pub fn learn(&mut self, episodes: &[Episode]) {
        let age = self.steps as f32;
        let (rate, entropy_bonus) =
            (RATE / (1.0 + age / DECAY_STEPS).sqrt(), ENTROPY_BONUS[0] / (1.0 + age / DECAY_STEPS) + ENTROPY_BONUS[1]);
        let mut gradient = FxHashMap::<Feature, Row>::default();
        for plays in episodes.chunks(PLAYS) {
            for seat in 0..plays[0].results.len() {
                for (episode, advantage) in plays.iter().zip(advantages(plays, seat)) {
                    for (feature, [towards, astray]) in &episode.traces[seat] {
                        let sum = gradient.entry(*feature).or_default();
                        add(sum, towards, advantage / episode.weight);
                        add(sum, astray, entropy_bonus / episode.weight);
                    }
                }
            }
        }
        // The step is that of RMSProp.
        for (feature, slopes) in gradient {
            let (weights, progress) =
                (self.model.rows.entry(feature).or_default(), self.progress.entry(feature).or_default());
            for ((weight, square), slope) in weights.iter_mut().zip(&mut progress.squares).zip(slopes) {
                *square += (slope * slope - *square) * if *square == 0.0 { 1.0 } else { 0.05 };
                *weight += rate * (slope / (square.sqrt() + FLOOR) - DECAY * *weight);
            }
        }
        let share = (1.0 / (1.0 + age / 10.0)).max(0.005);
        for (feature, Progress { mean, .. }) in &mut self.progress {
            mean.iter_mut().zip(self.model.rows[feature]).for_each(|(mean, weight)| *mean += share * (weight - *mean));
        }
        self.steps = self.steps.saturating_add(1);
    }

    pub fn model(&self) -> Model {
        let rows = self.progress.iter().map(|(feature, own)| (*feature, own.mean)).collect();
        Model { vocabulary: self.model.vocabulary.clone(), rows }
    }
}

/// How much better than usual each play of one deal went for a seat, in standard deviations. The score says more than
/// the win alone, and still speaks when every play is lost.
fn advantages(plays: &[Episode], seat: usize) -> Vec<f32> {
    let standardised = |measure: usize| {
        let values = || plays.iter().map(|episode| episode.results[seat][measure]);
        let mean = values().sum::<f64>() / plays.len() as f64;
        let spread = (values().map(|value| (value - mean) * (value - mean)).sum::<f64>() / plays.len() as f64).sqrt();
        values().map(|value| ((value - mean) / spread.max(1e-6)) as f32).collect::<Vec<_>>()
    };
    // Players who share one score have no lead over one another.
    let has_leads = plays.iter().any(|episode| episode.results[seat][1] != 0.0);
    standardised(0)
        .into_iter()
        .zip(standardised(if has_leads { 1 } else { 2 }))
        .map(|(win, score)| win + score)
        .collect()
}

impl Episode {
    fn note(&mut self, seat: Seat, PolicyState { odds, move_features, .. }: &PolicyState, chosen: usize) {
        self.weight /= DISCOUNT;
        if self.weight > HEAVIEST {
            let rows = self.traces.iter_mut().flat_map(|trace| trace.values_mut());
            rows.flatten().flatten().for_each(|own| *own /= self.weight);
            self.weight = 1.0;
        }
        let surprise = |share: f32| -libm::logf(share.max(f32::MIN_POSITIVE));
        let entropy: f32 = odds.iter().map(|&share| share * surprise(share)).sum();
        for (at, ((features, stage), &share)) in move_features.moves().zip(odds).enumerate() {
            let towards = f32::from(at == chosen) - share;
            if towards.abs() < NEGLIGIBLE {
                continue;
            }
            let slopes = [towards, share * (surprise(share) - entropy)];
            for (feature, strength) in features {
                let rows = self.traces[seat.index()].entry(*feature).or_default();
                rows.iter_mut().zip(slopes).for_each(|(row, slope)| add(row, stage, slope * strength * self.weight));
            }
        }
    }
}
