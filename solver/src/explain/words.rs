//! Names things in plain words, for one reader. A seat is never told the name of a card that it cannot see.

use cardlaw_lang::english::{count, list, parted_at_capitals, spaced, without_s};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::{CARD, DESTINATION, SOURCE};
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::position::Position;
use crate::state::{Action, Ending};
use crate::vm::{EvalContext, Game};
use crate::watch::{Evaluator, Sight};

pub const SMALL_WORDS: &[&str] =
    &["a", "an", "the", "to", "in", "into", "on", "onto", "at", "from", "my", "with", "for", "about", "s", "go"];

/// `LeftArm` and `left-arm` both give `left` and `arm`.
pub fn split_words(text: &str) -> Vec<String> {
    // Letter by letter, so that a final sigma is like any other.
    let lower = |word: &str| word.chars().flat_map(char::to_lowercase).filter(|c| c.is_alphanumeric()).collect();
    parted_at_capitals(text).split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(lower).collect()
}

impl Game {
    /// How a finished game came to its end.
    pub fn describe_ending(&self, ending: Ending) -> String {
        match ending {
            Ending::Fate(Some(rule), _) => format!("by {}", self.describe_rule(&self.code().rules[rule])),
            Ending::Fate(None, span) => format!("by {}", self.describe(None, span)),
            Ending::From(state) => format!("from {} to End", self.schema().states.name(state)),
        }
    }

    /// An action as an order: "play Oak Arm to left arm". `name` names its values.
    pub(crate) fn action_words(&self, action: &Action, name: impl Fn(usize, Value, Sort) -> String) -> String {
        let (parameters, mut words) =
            (&self.schema().operations[action.operation], vec![self.operation_term(action.operation)]);
        let argument = |at: usize| name(at, action.arguments[at], parameters[at].sort);
        match action.operation {
            OperationId::DONE => return "finish picking".to_owned(),
            OperationId::TRANSITION => return format!("go to {}", argument(1)),
            OperationId::MOVE => {
                return format!("move {} from {} to {}", argument(CARD), argument(SOURCE), argument(DESTINATION));
            }
            _ => {}
        }
        // "Attack Ogre with Brute" has its cards the other way round, and "send Scout to North" says how they go together.
        let is_telling = |slots: &&[Slot]| match slots {
            [Slot::Parameter(1), Slot::Word(word), Slot::Parameter(2)] if parameters.len() == 3 => {
                SMALL_WORDS.contains(&&**word)
            }
            _ => slots.contains(&Slot::Word("with".to_owned())),
        };
        if let Some(slots) = self.own_sentence(action).filter(is_telling) {
            return filled(&words[0], slots, argument);
        }
        for at in
            (1..parameters.len()).filter(|&at| parameters[at].name != "Reason" && !action.arguments[at].is_empty())
        {
            words.push(match parameters[at].sort {
                Sort::Boolean => format!("({}: {})", spaced(&parameters[at].name).to_lowercase(), argument(at)),
                _ => format!("{}{}", joiner(&parameters[at], words.len() == 1), argument(at)),
            });
        }
        words.join(" ")
    }

    /// What follows the verb in an operation's `written` sentence, if that verb is its name.
    fn own_sentence(&self, action: &Action) -> Option<&[Slot]> {
        match &self.code().tellings[action.operation].written.as_ref()?[..] {
            [Slot::Parameter(0), Slot::Word(verb), rest @ ..]
                if without_s(verb) == self.operation_term(action.operation) =>
            {
                Some(rest)
            }
            _ => None,
        }
    }
}

fn filled(verb: &str, slots: &[Slot], argument: impl Fn(usize) -> String) -> String {
    let word = |slot: &Slot| match slot {
        Slot::Word(word) => format!(" {word}"),
        Slot::Parameter(at) => format!(" {}", argument(*at)),
        Slot::Result => String::new(),
    };
    verb.to_owned() + &slots.iter().map(word).collect::<String>()
}

/// The word that goes before an argument.
pub fn joiner(parameter: &Parameter, is_first: bool) -> &'static str {
    match (&*parameter.name, parameter.sort) {
        ("Source", _) => "from ",
        _ if is_first => "",
        (_, Sort::Zone) => "to ",
        (_, Sort::Player | Sort::Item(_) | Sort::Entry) => "on ",
        ("Amount", _) => "for ",
        _ => "with ",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Voice {
    /// In the language's own spelling, with its source.
    Designer,
    /// In plain English, which calls this seat "you".
    Player(Option<Seat>),
}

/// Whose eyes a table is seen through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Viewer {
    Designer,
    Seat(Seat),
    /// Somebody who looks on, and knows only what every player does.
    Public,
}

impl Viewer {
    /// The seats that must all know a thing for this viewer to be shown it.
    pub fn readers(self, players: usize) -> Vec<Seat> {
        match self {
            Viewer::Designer => Vec::new(),
            Viewer::Seat(seat) => vec![seat],
            Viewer::Public => (0..players).map(Seat::at).collect(),
        }
    }
}

/// A position as one reader may be told of it. With no seat, that is the designer, who sees everything.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub position: &'a Position,
    pub seat: Option<Seat>,
    pub voice: Voice,
    /// The other seats that must know a thing too. Only views heed them.
    pub others: Seats,
}

impl<'a> Reader<'a> {
    pub fn new(position: &'a Position, seat: Option<Seat>) -> Reader<'a> {
        Reader { position, seat, voice: Voice::Designer, others: Seats::NONE }
    }

    pub fn of(position: &'a Position, viewer: Viewer) -> Reader<'a> {
        let readers = viewer.readers(position.players());
        Reader { others: readers.iter().skip(1).copied().collect(), ..Reader::new(position, readers.first().copied()) }
    }

    /// Empty for the designer.
    pub fn seats(self) -> Seats {
        self.seat.map_or(Seats::NONE, Seats::from) | self.others
    }

    pub fn is_secret(self, eval: &Evaluator<'a>, value: &Expr) -> bool {
        let mut seats = self.position.state.world.seats().filter(|&seat| self.seats().has(seat));
        seats.any(|seat| Sight::new(eval.context, &self.position.state, Some(seat)).is_secret(eval, value))
    }

    #[must_use]
    pub fn speaking_to(self, you: Option<Seat>) -> Reader<'a> {
        Reader { voice: Voice::Player(you), ..self }
    }

    pub fn is_plain(self) -> bool {
        self.voice != Voice::Designer
    }

    pub fn you(self) -> Option<Seat> {
        if let Voice::Player(you) = self.voice { you } else { None }
    }

    /// One of the game's own names.
    pub fn term(self, name: &str) -> String {
        if self.is_plain() { spaced(name) } else { name.to_owned() }
    }

    pub fn property_name(self, id: PropertyId) -> String {
        let property = &self.position.game.schema().properties[id];
        if self.is_plain() { property.term() } else { property.name.clone() }
    }

    /// An action as an order.
    pub fn order(self, action: &Action) -> String {
        let game = &self.position.game;
        let parameters = &game.schema().operations[action.operation];
        let (verb, argument) =
            (game.operation_term(action.operation), |at: usize| self.name(action.arguments[at], parameters[at].sort));
        let is_whole = |slots: &&[Slot]| {
            (1..parameters.len()).all(|at| slots.contains(&Slot::Parameter(at)) != action.arguments[at].is_empty())
        };
        let label = action.arguments[2].text().filter(|_| Some(action.operation) == game.schema().use_operation);
        match game.own_sentence(action).filter(is_whole) {
            _ if label.is_some() => format!("{verb} {} for “{}”", argument(CARD), argument(2).trim_matches('"')),
            Some(slots) if action.operation != OperationId::MOVE => filled(&verb, slots, argument),
            _ => game.action_words(action, |_, value, sort| self.name(value, sort)),
        }
    }

    pub fn sight(self, context: EvalContext<'a>) -> Sight<'a> {
        Sight::new(context, &self.position.state, self.seat)
    }

    pub fn is_among(self, seats: Seats) -> bool {
        seats.has_all(self.seats())
    }

    pub fn sees(self, value: Value) -> bool {
        self.is_among(self.position.state.witnesses_of(&self.position.game, &[value]))
    }

    pub fn name(self, value: Value, sort: Sort) -> String {
        let game = &self.position.game;
        match value.zone() {
            None if value.set().is_some() => self.names(self.position.state.world.members(value), Sort::Any),
            _ if self.is_plain() && value.entry().is_some() => self.position.state.entry_name(game, value),
            _ if self.is_plain() && self.sees(value) => game.term(value, sort, self.you()),
            Some(zone) => game.zone_words(zone),
            None if value.entry().is_some() => self.position.state.entry_words(game, value),
            None if value.text().is_some() && sort != Sort::ZoneName => game.schema().spell(value, sort),
            None if self.sees(value) => game.schema().show(value, sort),
            None => "a hidden card".to_owned(),
        }
    }

    pub fn aspect_name(self, aspect: Aspect) -> &'a str {
        match aspect {
            Aspect::Property(id) => &self.position.game.schema().properties[id].name,
            Aspect::Types => "Type",
            Aspect::Controller => "Controller",
            Aspect::Face => "Copy of",
            Aspect::Rules => "Rules",
            Aspect::Wording => "Text",
            Aspect::Gifts => "Gains",
        }
    }

    pub fn aspect_words(self, aspect: Aspect, values: &[Value]) -> String {
        let change =
            |pair: &[Value]| format!("{} for {}", self.name(pair[1], Sort::Any), self.name(pair[0], Sort::Any));
        match aspect {
            Aspect::Property(id) => self.names(values, self.position.game.schema().properties[id].ty.sort),
            Aspect::Rules => "lost".to_owned(),
            Aspect::Gifts if self.is_plain() => count(values.len(), "added text"),
            Aspect::Gifts if !values.is_empty() => {
                let game = &self.position.game;
                let quote = |text: &Value| {
                    format!(
                        "`{}`",
                        game.program.sources.quote(game.code().gifts[text.count() - game.schema().cards.len()])
                    )
                };
                list(values.iter().map(quote), "and")
            }
            Aspect::Wording => format!("reads {}", list(values.chunks(2).map(change), "and")),
            _ => self.names(values, Sort::Any),
        }
    }

    /// "Oak Arm, Spark and 2 hidden cards".
    pub fn names(self, values: &[Value], sort: Sort) -> String {
        if let (Sort::List(inner), false) = (sort, values.is_empty()) {
            return list(sets_in(values).map(|set| self.bracketed(set, inner.sort())), "and");
        }
        let seen: Vec<String> =
            values.iter().filter(|value| self.sees(**value)).map(|value| self.name(*value, sort)).collect();
        let hidden = (seen.len() < values.len()).then(|| count(values.len() - seen.len(), "hidden card"));
        if values.is_empty() { "nothing".to_owned() } else { list(seen.into_iter().chain(hidden), "and") }
    }

    /// A list in its order.
    pub fn bracketed(self, values: &[Value], sort: Sort) -> String {
        let names = values.iter().map(|value| self.name(*value, sort));
        if self.is_plain() { names.collect::<Vec<_>>().join(" with ") } else { cardlaw_lang::english::bracketed(names) }
    }
}

impl Position {
    /// A move as an order in plain words, which can also be typed: "play Oak Arm to left arm".
    pub fn move_words(&self, action: &Action) -> String {
        self.move_words_for(action, None)
    }

    /// The same, for a seat that has named the move. It does not say where a card is that the seat cannot see.
    pub fn move_words_for(&self, action: &Action, seat: Option<Seat>) -> String {
        let (game, schema) = (&self.game, self.game.schema());
        let zone_words = |zone: ZoneId| {
            let (name, owner) = (spaced(schema.zone_kinds.name(schema.zones[zone].kind)), schema.zones[zone].owner);
            let name = if schema.zone_kind(zone).tag.is_some() { name } else { name.to_lowercase() };
            owner
                .filter(|&owner| Some(owner) != action.player())
                .map(|owner| format!("{owner}'s {name}"))
                .unwrap_or(name)
        };
        let show = |value: Value, sort: Sort| match value.tag().is_some() || value.state().is_some() {
            true => spaced(&schema.show(value, sort)),
            false => schema.show(value, sort),
        };
        game.action_words(action, |at, value, sort| {
            let place = self.telling_apart(action, at, seat).map(|(zone, copy)| {
                format!(" in {}{}", zone_words(zone), copy.map(|copy| format!(" #{copy}")).unwrap_or_default())
            });
            match self.stack_place(value) {
                Some(place) => format!("{} #{place}", self.state.entry_words(game, value)),
                None if let Some((zone, place)) = action.place() => format!("{} #{place}", zone_words(zone)),
                None if value.set().is_some() => {
                    list(self.members(action).iter().map(|&own| schema.show(own, Sort::Any)), "and")
                }
                None => value.zone().map_or_else(|| show(value, sort), zone_words) + &place.unwrap_or_default(),
            }
        })
    }
}
