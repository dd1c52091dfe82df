//! What a learnt bot notices about a move. It is all in its seat's sight.

mod vocabulary;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
pub use vocabulary::{Vocabulary, Word};

use crate::position::Position;
use crate::state::Action;
use crate::vm::{EvalContext, Game};

/// A feature has a weight of its own at each of these rounds, and between two, a share of each.
const ROUNDS: [u32; 6] = [0, 4, 8, 14, 24, 48];

/// A constant, then one for each of [`ROUNDS`], and last how often the seat has made the move.
pub type Row = [f32; ROUNDS.len() + 2];

/// An argument of an operation; the card or pick that it is for, if any; and something about its value.
pub type Feature = [Word; 3];

/// How often each seat has made each move, as far as its operation and its first card tell.
#[derive(Clone, Debug, Default)]
pub struct Habits(FxHashMap<(Option<Seat>, Kind), u32>);

pub type Kind = (OperationId, Option<CardId>);

pub fn kind_of(game: &Game, action: &Action) -> Kind {
    (action.operation, action.items().next().map(|item| game.schema().card_of(item)))
}

impl Habits {
    pub fn note(&mut self, game: &Game, action: &Action) {
        *self.0.entry((action.player(), kind_of(game, action))).or_default() += 1;
    }

    pub fn of(&self, seat: Seat) -> Habits {
        Habits(self.0.iter().filter(|((own, _), _)| *own == Some(seat)).map(|(key, count)| (*key, *count)).collect())
    }
}

/// The features of every legal move.
#[derive(Clone, Debug, Default)]
pub struct MoveFeatures {
    /// Each with its strength.
    features: Vec<(Feature, f32)>,
    /// Where each move's end, and what their rows are multiplied by.
    moves: Vec<(usize, Row)>,
}

/// It keeps a large number from drowning the rest.
fn softened(number: i64) -> f32 {
    2.0 * number as f32 / (number.unsigned_abs() as f32 + 8.0)
}

fn stage(round: u32) -> Row {
    let (mut row, round) = (Row::default(), round.min(ROUNDS[ROUNDS.len() - 1] - 1));
    let next = ROUNDS.partition_point(|&own| own <= round);
    let onward = (round - ROUNDS[next - 1]) as f32 / (ROUNDS[next] - ROUNDS[next - 1]) as f32;
    (row[0], row[next], row[next + 1]) = (1.0, 1.0 - onward, onward);
    row
}

impl MoveFeatures {
    pub fn moves(&self) -> impl Iterator<Item = (&[(Feature, f32)], &Row)> {
        let starts = [0].into_iter().chain(self.moves.iter().map(|(end, _)| *end));
        starts.zip(&self.moves).map(|(start, (end, row))| (&self.features[start..*end], row))
    }

    pub fn draw(&mut self, words: &Vocabulary, position: &Position, context: EvalContext, habits: &Habits) {
        let (reader, mut row) = (FeatureReader { words, position, context }, stage(position.round()));
        let (askers, mut marks) = (reader.askers(), Vec::new());
        let resource = |&(id, word): &(PropertyId, Word)| {
            let amount = context.world.property(context.game, id, position.deciding().into()).number();
            amount.filter(|&amount| amount != 0).map(|amount| (word, softened(amount)))
        };
        let resources: SmallVec<[_; 8]> = words.resources.iter().filter_map(resource).collect();
        self.features.clear();
        self.moves.clear();
        for action in position.moves() {
            let (mut askers, mut earlier) = (askers.clone(), Numbers::new());
            for (at, (&slot, &value)) in words.slots[action.operation].iter().zip(&action.arguments).enumerate() {
                marks.clear();
                let card = value.item().filter(|&item| reader.sees(item));
                match card {
                    _ if at == 0 => marks.extend(resources.iter().copied().chain([(Word::default(), 1.0)])),
                    Some(item) => earlier = reader.card(item, &earlier, &mut marks),
                    None => reader.value(value, &mut marks),
                }
                for &asker in &askers {
                    self.features.extend(marks.iter().map(|&(mark, strength)| ([slot, asker, mark], strength)));
                }
                // A good target for one card is a bad one for another.
                askers.extend(
                    card.filter(|_| askers.len() == 1 && !position.has_question()).map(|item| reader.name(item)),
                );
            }
            let made =
                habits.0.get(&(action.player(), kind_of(context.game, action))).map_or(0.0, |&count| count as f32);
            row[ROUNDS.len() + 1] = 2.0 * made / (made + 3.0);
            self.moves.push((self.features.len(), row));
        }
    }
}

/// A card's numbers that are not 0, by their places among the traits.
type Numbers = SmallVec<[(usize, i64); 8]>;

struct FeatureReader<'a> {
    words: &'a Vocabulary,
    position: &'a Position,
    context: EvalContext<'a>,
}

impl FeatureReader<'_> {
    fn sees(&self, item: ItemId) -> bool {
        self.position.state.sees(self.context.game, self.position.deciding(), item)
    }

    fn name(&self, item: ItemId) -> Word {
        self.words.cards[self.context.game.schema().card_of(item)]
    }

    /// The open pick, or the empty word, and the card that asks.
    fn askers(&self) -> SmallVec<[Word; 2]> {
        let state = &self.position.state;
        let noun = state.asking_pick(self.context.game.code()).map(|pick| self.words.noun(pick));
        let card =
            state.asker().and_then(|frame| state.names(frame)[Register::THIS.index()].or(state.world.source()).item());
        [noun.unwrap_or_default()]
            .into_iter()
            .chain(card.filter(|&item| self.sees(item)).map(|item| self.name(item)))
            .collect()
    }

    fn side(&self, seat: Option<Seat>) -> usize {
        let own = self.position.deciding();
        seat.map_or(0, |seat| {
            1 + usize::from(seat != own) + usize::from(!self.context.game.schema().team(own).has(seat))
        })
    }

    fn value(&self, value: Value, marks: &mut Vec<(Word, f32)>) {
        if let Some(zone) = value.zone().or_else(|| Some(self.context.world.location(value.item()?))) {
            let zone = &self.context.game.schema().zones[zone];
            let side = self.side(zone.owner);
            marks.extend([self.words.sides[side], self.words.zones[zone.kind][side]].map(|word| (word, 1.0)));
        } else if let Some(seat) = value.seat().or_else(|| self.context.world.entry(value)?.originator().seat()) {
            marks.push((self.words.sides[self.side(Some(seat))], 1.0));
        } else if !value.is_empty() {
            marks.extend(self.words.values.get(&value).map(|&word| (word, 1.0)));
            marks.extend(value.number().map(|number| (self.words.number, softened(number))));
        }
    }

    /// `earlier` are the numbers of the move's card before this one.
    fn card(&self, item: ItemId, earlier: &Numbers, marks: &mut Vec<(Word, f32)>) -> Numbers {
        let (FeatureReader { words, context, .. }, mut numbers) = (self, Numbers::new());
        let tag = |value: Value| words.values.get(&value).map(|&word| (word, 1.0));
        marks.push((self.name(item), 1.0));
        self.value(item.into(), marks);
        marks.extend(context.categories(item).filter_map(|category| tag(category.into())));
        for (at, own) in words.traits.iter().enumerate() {
            let mut note = |value: Value| match value.number() {
                Some(0) => {}
                Some(number) => {
                    marks.push((own.word, softened(number)));
                    numbers.push((at, number));
                }
                None if value == Value::TRUE => marks.push((own.word, 1.0)),
                None if value.tag().is_some() => {
                    let agrees = |(id, _): &&(PropertyId, Word)| {
                        context.world.property(context.game, *id, Value::EMPTY) == value
                    };
                    marks.extend(
                        tag(value).into_iter().chain(own.standards.iter().filter(agrees).map(|(_, word)| (*word, 1.0))),
                    );
                }
                None => {}
            };
            if own.changes || context.game.storage.columns[own.id].is_list {
                context.aspect(Aspect::Property(own.id), item.into()).into_iter().for_each(note);
            } else {
                note(context.world.property(context.game, own.id, item.into()));
            }
        }
        for &(first, amount) in earlier {
            let beaten = numbers.iter().filter(|(_, other)| amount >= *other);
            marks.extend(beaten.map(|&(second, _)| (words.contests[first][second], 0.5)));
        }
        numbers
    }
}
