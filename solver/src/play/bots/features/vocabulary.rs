//! The words that features are made of. Each is a name from the game, so a bot's file outlives changes to the cards.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
use rustc_hash::FxHashMap;

/// A game with more of a kind of property has the rest left out.
const MOST_PROPERTIES: usize = 24;
/// These numbers have a word each.
const NUMBERS: std::ops::RangeInclusive<i64> = -1..=20;
const SIDES: [&str; 4] = ["shared", "own", "partner's", "rival's"];

pub type Word = TextId;

/// A property that a card has in the open.
#[derive(Debug)]
pub struct Trait {
    pub id: PropertyId,
    pub word: Word,
    /// Whether play can change it.
    pub changes: bool,
    /// The open values of the game that are of the same tag, such as the trump suit, each with the word for agreeing.
    pub standards: Vec<(PropertyId, Word)>,
}

#[derive(Debug, Default)]
pub struct Vocabulary {
    /// The first is empty.
    pub words: Table<Word>,
    /// By operation and argument. The player's place stands for the operation as a whole.
    pub slots: List<OperationId, Vec<Word>>,
    pub cards: List<CardId, Word>,
    /// By whose it is, as in [`SIDES`].
    pub sides: [Word; 4],
    pub zones: List<ZoneKindId, [Word; 4]>,
    /// Tags, states, truths, small numbers and the labels of effects.
    pub values: FxHashMap<Value, Word>,
    pub number: Word,
    pub traits: Vec<Trait>,
    /// By two traits, that one card's first is at least another's second.
    pub contests: Vec<Vec<Word>>,
    /// The numbers that a player has in their own sight.
    pub resources: Vec<(PropertyId, Word)>,
}

fn asked(noun: &str) -> String {
    format!("for {noun}")
}

impl Vocabulary {
    pub fn new(Program { schema, code, .. }: &Program) -> Vocabulary {
        let mut words = Table::<Word>::default();
        let mut word = |text: &str| words.intern(text, Default::default(), ());
        word("");
        let stored = |is_wanted: &dyn Fn(PropertyId, &Property) -> bool| -> Vec<(PropertyId, &Property)> {
            let named = schema
                .properties
                .iter()
                .filter(|(_, own)| !own.computed && !own.has_own_formulas && !own.name.starts_with('_'));
            named.filter(|(id, own)| is_wanted(*id, own)).take(MOST_PROPERTIES).collect()
        };
        let changes = |id: PropertyId| code.assigned[id] || code.layered[id];
        let is_open = |own: &Property| own.visibility == Visibility::Everyone;
        let is_telling =
            |own: &Property| matches!(own.ty, Type::NUMBER | Type::BOOLEAN) || matches!(own.ty.sort, Sort::Tag(_));
        let of_cards = stored(&|_, own| matches!(own.holder, Holder::Item(_)) && is_open(own) && is_telling(own));
        let of_state = stored(&|_, own| {
            own.holder == Holder::State
                && is_open(own)
                && matches!(own.ty, Type { sort: Sort::Tag(Some(_)), list: false })
        });
        let is_own = |own: &Property| !matches!(own.visibility, Visibility::Others | Visibility::Nobody);
        let of_players =
            stored(&|id, own| own.holder == Holder::Player && own.ty == Type::NUMBER && is_own(own) && changes(id));

        let traits = of_cards.iter().map(|&(id, own)| {
            let standards = of_state.iter().filter(|(_, other)| other.ty == own.ty);
            let standards =
                standards.map(|(id, other)| (*id, word(&format!("{} is {}", own.name, other.name)))).collect();
            Trait { id, word: word(&own.name), changes: changes(id), standards }
        });
        let traits = traits.collect();
        let contests = of_cards.iter().map(|(_, first)| {
            of_cards.iter().map(|(_, second)| word(&format!("{} >= {}", first.name, second.name))).collect()
        });
        let contests = contests.collect();
        let slots = schema.operations.iter().map(|(id, parameters)| {
            let name = schema.operations.name(id);
            let rest = parameters.iter().skip(1).map(|parameter| format!("{name} {}", parameter.name));
            [name.to_owned()].into_iter().chain(rest).map(|text| word(&text)).collect()
        });
        let slots = slots.collect();
        let tags = schema.tags.ids().map(|tag| (tag.into(), format!("is {}", schema.tags.name(tag))));
        let states = schema.states.ids().map(|state| (state.into(), format!("to {}", schema.states.name(state))));
        let numbers = NUMBERS.filter_map(|number| Some((Value::from_number(number)?, number.to_string())));
        let truths = [true, false].map(|truth| (truth.into(), truth.to_string()));
        let labels = schema
            .effect_labels
            .iter()
            .filter_map(|&label| Some((label, format!("effect {}", schema.texts.name(label.text()?)))));
        let values = tags.chain(states).chain(numbers).chain(truths).chain(labels);
        let vocabulary = Vocabulary {
            values: values.map(|(value, text)| (value, word(&text))).collect(),
            cards: schema.cards.names().map(|name| word(&quoted(name))).collect(),
            sides: SIDES.map(&mut word),
            zones: schema.zone_kinds.names().map(|name| SIDES.map(|side| word(&format!("{side} {name}")))).collect(),
            number: word("number"),
            resources: of_players.iter().map(|(id, own)| (*id, word(&format!("with {}", own.name)))).collect(),
            traits,
            contests,
            slots,
            words: Table::default(),
        };
        for step in code.steps() {
            if let Step::Pick(pick) = step {
                word(&asked(&pick.noun));
            }
        }
        Vocabulary { words, ..vocabulary }
    }

    /// What a pick calls its picks.
    pub fn noun(&self, pick: &Pick) -> Word {
        self.words.find(&asked(&pick.noun)).unwrap_or_default()
    }
}
