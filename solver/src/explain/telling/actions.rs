//! An operation as a sentence: in its `logged` text, or else a `written` one, or else from its name and arguments.

use cardlaw_lang::english::{is_intransitive, list, spaced, with_s};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::{CARD, DESTINATION, SOURCE};
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::Teller;
use super::sentence::{Piece, Sentence};
use crate::explain::words::joiner;
use crate::state::{LoggedAction, Said, UNTOLD};

impl Teller<'_> {
    pub(super) fn piece(self, said: &[(Value, Seats)], sort: Sort) -> Piece {
        if said.iter().all(|(value, _)| value.item().is_some()) {
            return Piece::Cards(
                said.iter().map(|(card, seen_by)| card.item().filter(|_| self.saw(*seen_by))).collect(),
            );
        }
        let name = |&(value, seen_by): &(Value, Seats)| match self.saw(seen_by) && (value, seen_by) != UNTOLD {
            true => self.game.term(value, sort, None),
            false if value.item().is_some() => "a card".to_owned(),
            false => "something".to_owned(),
        };
        list(said.iter().map(name), "and").into()
    }

    pub(super) fn filled(self, Template(parts): &Template, said: &[Said]) -> Vec<Piece> {
        let (mut said, mut pieces) = (said.iter(), Vec::new());
        for part in parts {
            let piece = match (part, &pieces[..]) {
                (TemplatePart::Text(words), _) if words.is_empty() => continue,
                (TemplatePart::Text(words), [Piece::Cards(_)]) if words.starts_with(' ') => Piece::Verb(words.clone()),
                (TemplatePart::Text(words), _) => words.into(),
                (TemplatePart::Value(value), _) => self.piece(said.next().map_or(&[], |own| own), value.ty.sort),
            };
            pieces.push(piece);
        }
        if let Some(Piece::Words(last) | Piece::Verb(last)) = pieces.last_mut() {
            last.truncate(last.trim_end_matches('.').len());
        }
        pieces
    }

    fn argument(self, performed: &LoggedAction, at: usize) -> Piece {
        let (value, outer) = (performed.chain[0].arguments[at], &performed.chain[0]);
        match &performed.entry {
            Some(entry) if value.entry().is_some() => entry.into(),
            _ if value.set().is_some() => self.piece(&performed.members, Sort::Any),
            _ if value.item().is_some() => self.piece(&[(value, performed.seen_by)], Sort::Any),
            _ => self.game.term(value, self.game.schema().operations[outer.operation][at].sort, None).into(),
        }
    }

    pub fn action_clause(self, performed: &LoggedAction) -> String {
        self.performed(performed).clause(self.game)
    }

    pub(super) fn performed(self, performed: &LoggedAction) -> Sentence {
        let (outer, telling) = (&performed.chain[0], &self.game.code().tellings[performed.chain[0].operation]);
        let pieces = match (&telling.text, self.built_in(performed)) {
            (Some(text), _) => self.filled(text, &performed.said),
            (_, Some(pieces)) => pieces,
            _ => {
                let mut pieces =
                    telling.written.as_ref().map_or_else(|| self.named(performed), |own| self.written(performed, own));
                // A shortcut such as `Draw` works out its card itself.
                if let Some(moved) = performed.inner().moved().filter(|&moved| !outer.arguments.contains(&moved.into()))
                {
                    pieces.extend([" ".into(), self.piece(&[(moved.into(), performed.seen_by)], Sort::Any)]);
                }
                pieces.extend(self.other_owner(performed).map(|zone| format!(" from {zone}").into()));
                pieces
            }
        };
        let mut sentence = Sentence::new(pieces);
        (sentence.may_join, sentence.is_move) = (performed.cause == Cause::Effect, performed.inner().moved().is_some());
        sentence
    }

    fn built_in(self, performed: &LoggedAction) -> Option<Vec<Piece>> {
        let (schema, action, is_chosen) = (self.game.schema(), &performed.chain[0], performed.cause == Cause::Choice);
        let (player, argument) =
            (self.game.term(action.arguments[0], Sort::Player, None), |at| self.argument(performed, at));
        let name = |at: usize| self.game.term(action.arguments[at], Sort::Any, None);
        let on_stack = schema.stack.iter().flatten().position(|&own| own == action.operation);
        Some(match action.operation {
            OperationId::MOVE => match (action.arguments[SOURCE].zone(), action.arguments[DESTINATION].zone()) {
                _ if is_chosen => {
                    let way = format!(" from {} to {}", name(SOURCE), name(DESTINATION));
                    vec![format!("{player} moves ").into(), argument(CARD), way.into()]
                }
                (from, _) if from.is_some() && from == schema.outside => {
                    vec![argument(CARD), Piece::Verb(format!(" is created in {}", name(DESTINATION)))]
                }
                (Some(from), Some(to)) if from != to => vec![argument(CARD), Piece::Goes { from: vec![from], to }],
                (Some(_), Some(_)) => vec![argument(CARD), Piece::Verb(format!(" changes place in {}", name(SOURCE)))],
                _ => vec![argument(CARD), Piece::Verb(" moves".to_owned())],
            },
            OperationId::TRANSITION if is_chosen => vec![format!("{player} goes on to {}", name(1)).into()],
            OperationId::TRANSITION => vec![self.phase_begins(action.arguments[1]).into()],
            OperationId::SHUFFLE if is_chosen => return None,
            OperationId::SHUFFLE if action.arguments[parameter::PART[0]].is_empty() => {
                vec![format!("{} is shuffled", name(1)).into()]
            }
            OperationId::SHUFFLE => vec![format!("part of {} is shuffled", name(1)).into()],
            OperationId::PICK => {
                vec![
                    format!("{player} picks ").into(),
                    argument(CARD),
                    if is_chosen { "" } else { " at random" }.into(),
                ]
            }
            OperationId::DONE => vec![format!("{player} picks no more").into()],
            _ if Some(action.operation) == schema.use_operation => {
                let label =
                    action.arguments[parameter::EFFECT].text().map(|_| format!(": {}", name(parameter::EFFECT)));
                vec![format!("{player} uses ").into(), argument(CARD), label.unwrap_or_default().into()]
            }
            _ => {
                let fate = [" goes on the stack", " resolves", " is cancelled"][on_stack.filter(|_| !is_chosen)?];
                vec![argument(1), fate.into()]
            }
        })
    }

    /// An operation that has not happened: "a card dies". `given` names the arguments that are known.
    pub fn event(self, operation: OperationId, given: impl Fn(usize) -> Option<Value>) -> String {
        let (parameters, telling) = (&self.game.schema().operations[operation], &self.game.code().tellings[operation]);
        let name = |at: usize| match (given(at), parameters.get(at).map(|own| own.sort)) {
            (Some(value), sort) => self.game.term(value, sort.unwrap_or(Sort::Any), None),
            (_, Some(Sort::Player)) => "a player".to_owned(),
            (_, Some(Sort::Item(_))) => "a card".to_owned(),
            (_, Some(Sort::Entry)) => "something on the stack".to_owned(),
            (_, Some(Sort::Number)) => "some".to_owned(),
            _ => "something".to_owned(),
        };
        let (term, card) = (
            self.game.operation_term(operation),
            (1..parameters.len()).find(|&at| matches!(parameters[at].sort, Sort::Item(_) | Sort::Entry)),
        );
        let (verb, rest) = term.split_at(term.find(' ').unwrap_or(term.len()));
        match (&telling.text, card) {
            _ if operation == OperationId::TRANSITION => {
                given(1).map_or("a phase begins".to_owned(), |state| self.phase_begins(state))
            }
            (Some(text), _) => {
                text.fill(|value| value.as_register().map_or("something".to_owned(), |own| name(own.index())))
            }
            (_, Some(card)) if is_intransitive(verb) || operation == OperationId::MOVE => {
                format!("{} {}{rest}", name(card), with_s(verb))
            }
            (_, Some(card)) => format!("{} {}{rest} {}", name(0), with_s(verb), name(card)),
            _ => format!("{} {}{rest}", name(0), with_s(verb)),
        }
    }

    pub(super) fn phase_begins(self, state: Value) -> String {
        match state.state() {
            Some(StateId::END) => "the game ends".to_owned(),
            _ => format!("{} begins", self.game.term(state, Sort::State, None)),
        }
    }

    /// An order, such as "deal 2 damage to Pup", is given its player as a subject.
    fn written(self, performed: &LoggedAction, slots: &[Slot]) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for slot in slots {
            match (slot, &pieces[..]) {
                (Slot::Word(verb), []) => {
                    pieces.extend([self.argument(performed, 0), format!(" {}", with_s(verb)).into()])
                }
                (Slot::Word(verb), [Piece::Cards(_)]) => pieces.push(Piece::Verb(format!(" {verb}"))),
                (Slot::Word(word), _) => pieces.push(format!(" {word}").into()),
                (Slot::Parameter(at), []) => pieces.push(self.argument(performed, *at)),
                (Slot::Parameter(at), _) => pieces.extend([" ".into(), self.argument(performed, *at)]),
                (Slot::Result, _) => {}
            }
        }
        pieces
    }

    /// "P1 plays Oak Arm to P1's left arm". A card is the subject if it is the `Source`, or nobody can do this to it.
    fn named(self, performed: &LoggedAction) -> Vec<Piece> {
        let (action, name) = (&performed.chain[0], self.game.operation_term(performed.chain[0].operation));
        let parameters = &self.game.schema().operations[action.operation];
        let (verb, rest) = name.split_at(name.find(' ').unwrap_or(name.len()));
        let is_subject = |&at: &usize| {
            action.arguments[at].item().is_some() && (parameters[at].name == "Source" || is_intransitive(verb))
        };
        let subject = (1..parameters.len()).find(is_subject).unwrap_or(0);
        let mut pieces = vec![self.argument(performed, subject), Piece::Verb(format!(" {}{rest}", with_s(verb)))];
        for at in (1..parameters.len()).filter(|&at| at != subject && parameters[at].name != "Reason") {
            match (action.arguments[at], parameters[at].sort) {
                (Value::EMPTY, _) | (Value::FALSE, Sort::Boolean) => {}
                (_, Sort::Boolean) => {
                    let name = spaced(&parameters[at].name).to_lowercase();
                    pieces.push(format!(", {}", name.strip_prefix("is ").unwrap_or(&name)).into())
                }
                _ => pieces.extend([
                    format!(" {}", joiner(&parameters[at], pieces.len() == 2)).into(),
                    self.argument(performed, at),
                ]),
            }
        }
        pieces
    }

    /// The zone that a shortcut took its card from, if that is another player's, out of play, and the shortcut does not say.
    fn other_owner(self, performed: &LoggedAction) -> Option<String> {
        let source = performed
            .inner()
            .moved()
            .filter(|_| performed.cause == Cause::Effect)
            .and(performed.inner().arguments[SOURCE].zone())?;
        let owner = self.game.schema().zones[source].owner.filter(|_| !self.game.places[source].in_play)?;
        let is_said =
            performed.chain[0].arguments.contains(&source.into()) || Some(owner) == performed.chain[0].player();
        (!is_said).then(|| self.game.term(source.into(), Sort::Zone, None))
    }
}
