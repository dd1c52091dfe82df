//! How a game's shuffles and random picks came out, by the names of the cards, so that it can go the same way with others.

use cardlaw_lang::ids::CardId;
use cardlaw_lang::limits;
use cardlaw_lang::program::Schema;
use cardlaw_solver as solver;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Luck {
    pub shuffles: Vec<Shuffled>,
    pub picks: Vec<String>,
    pub depths: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shuffled {
    /// From the top down.
    pub cards: Vec<String>,
    /// How many cards it had when the seed made it.
    pub size: usize,
}

impl Luck {
    pub fn is_empty(&self) -> bool {
        *self == Luck::default()
    }

    pub fn names_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.shuffles.iter_mut().flat_map(|shuffled| &mut shuffled.cards).chain(&mut self.picks)
    }

    pub fn named(solver::Luck { shuffles, picks, depths }: solver::Luck, schema: &Schema) -> Luck {
        let name = |card: CardId| schema.cards.name(card).to_owned();
        let shuffled =
            |own: solver::Shuffled| Shuffled { cards: own.cards.into_iter().map(name).collect(), size: own.size };
        Luck {
            shuffles: shuffles.into_iter().map(shuffled).collect(),
            picks: picks.into_iter().flatten().map(name).collect(),
            depths,
        }
    }

    /// A card that the game does not have is passed over.
    pub fn in_game(&self, schema: &Schema) -> solver::Luck {
        let card = |name: &String| schema.cards.find(name);
        let shuffled = |own: &Shuffled| solver::Shuffled {
            cards: own.cards.iter().filter_map(card).collect(),
            size: own.size.min(limits::ITEMS),
        };
        solver::Luck {
            shuffles: self.shuffles.iter().map(shuffled).collect(),
            picks: self.picks.iter().map(card).collect(),
            depths: self.depths.clone(),
        }
    }
}
