//! What can be done to an entry on the stack, and asked of it: copies, new targets, and the event that made it.

use super::Checker;
use crate::diagnostic::ErrorCode;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Ast, Name, PhrasePart};
use crate::value::Value;

fn named(variable: Variable, ty: Type, span: Span) -> Expr {
    Expr { kind: ExprKind::Variable(variable), ty, span }
}

impl Checker<'_> {
    /// Gives whether these words are `copy Entry` or `P picks new targets for Entry`.
    pub(super) fn entry_phrase(&mut self, parts: &[PhrasePart], span: Span) -> bool {
        let (mut words, mut values) = (Vec::new(), Vec::new());
        for part in parts.iter().filter(|_| self.schema.stack.is_some()) {
            match part {
                PhrasePart::Word(word) => words.push(&*word.text),
                PhrasePart::Value(value) => {
                    words.push("_");
                    values.push(value);
                }
            }
        }
        match words[..] {
            ["copy", "_"] => self.copy_entry(values[0], None, span),
            ["copy", "_", "as", "_"] if let Some(name) = values[1].as_name() => {
                self.copy_entry(values[0], Some(&name), span)
            }
            ["_", "picks", "new", "targets", "for", "_"] => self.pick_new_targets(values[0], values[1], span),
            _ => return false,
        }
        true
    }

    fn copy_entry(&mut self, entry: &ast::Expr, name: Option<&Name>, span: Span) {
        let (entry, Some([push, ..])) = (self.value(entry, Some(Type::ENTRY)), self.schema.stack) else { return };
        let entry = match entry.ty.is_item() {
            true => self.error(
                ErrorCode::WrongType,
                entry.span,
                "`copy` takes an entry on the stack",
                "for a card, write `create a copy of Card in ZONE.`",
            ),
            false => self.coerce(entry, Type::ENTRY),
        };
        let into = match name {
            Some(name) => self.bind(name, Type::ENTRY),
            None => self.scope.allocate(false),
        };
        self.emit(Step::CopyEntry { entry, into }, span);
        let arguments = vec![Expr::register(Register::ACTOR, Type::PLAYER, span), named(into, Type::ENTRY, span)];
        self.emit(Step::Perform(Call::new(push, arguments)), span);
    }

    fn pick_new_targets(&mut self, player: &ast::Expr, entry: &ast::Expr, span: Span) {
        let (player, entry, held) =
            (self.expect(player, Type::PLAYER), self.expect(entry, Type::ENTRY), self.scope.allocate(false));
        self.set(held, entry, span);
        let (entry, one) = (named(held, Type::ENTRY, span), Expr::constant(Value::from_count(1), Type::NUMBER, span));
        let places = one.clone().binary(
            Binary::Range,
            entry.clone().unary(Unary::OfEntry(EntryPart::Aims), Type::NUMBER),
            Sort::Number.many(),
        );

        self.for_unnamed(places, |checker, place| {
            let (others, into, any) = (checker.scope.allocate(true), checker.scope.allocate(true), Sort::Any.many());
            checker.emit(Step::ListTargets { entry: entry.clone(), place: place.clone(), into: others }, span);
            let text = |words: &str| TemplatePart::Text(words.to_owned());
            let prompt = vec![
                text("pick a new target in place of target "),
                TemplatePart::Value(place.clone()),
                text(", or none to keep it"),
            ];
            let selection = Selection {
                among: named(others, any, span),
                element: Register::FIRST_ELEMENT,
                condition: None,
                reason: None,
                into,
            };
            let pick = Pick {
                noun: "Targets".to_owned(),
                player,
                count: one,
                up_to: true,
                set: None,
                at_random: false,
                by_place: true,
                is_target: false,
                selection,
                manner: Manner { prompt: Some(Template(prompt)), ..checker.manner(None) },
            };
            checker.emit(Step::Pick(Box::new(pick)), span);
            checker.emit(Step::Retarget { entry, place, targets: named(into, any, span) }, span);
        });
    }

    /// The entry, if this is `Entry.Targets = …`.
    pub(super) fn retargeted(&mut self, assignment: &ast::Assignment) -> Option<Expr> {
        let Ast::Member(entry, member) = &assignment.target.kind else { return None };
        let is_meant = member.text == "Targets" && assignment.change.is_none() && self.schema.stack.is_some();
        is_meant
            .then(|| self.speculate(|checker| Some(checker.value(entry, None)).filter(|own| own.ty == Type::ENTRY)))?
    }

    pub(super) fn retarget(&mut self, entry: Expr, targets: &ast::Expr, span: Span) -> Step {
        let names_card = targets.parts().iter().any(|part| matches!(part.kind, Ast::Text(_)));
        let targets = self.value(targets, names_card.then_some(Type::ITEMS));
        let sort = if targets.ty == Type::ZONE { Sort::Item(None) } else { targets.ty.sort };
        Step::Retarget {
            entry,
            place: Expr::constant(Value::EMPTY, Type::ANY, span),
            targets: self.one_or_many(targets, sort),
        }
    }

    /// `Entry.IsFrom(PATTERN)`.
    pub(super) fn source_test(&mut self, entry: &ast::Expr, pattern: &ast::Expr, span: Span) -> Expr {
        let entry = self.expect(entry, Type::ENTRY);
        let Some((shape, checked)) = self.inner_pattern(pattern, span) else { return Expr::broken(span) };
        if shape.cause.is_some() {
            return self.error(
                ErrorCode::Unsupported,
                pattern.span,
                "an entry does not keep whether its event was chosen",
                "remove `by …`",
            );
        }

        let mut tests = checked.values;
        tests.extend(checked.present_values.into_iter().map(|(argument, value)| self.matches_value(argument, value)));
        let mut test = Expr::all(tests.into_iter().chain(checked.conditions).chain(checked.wheres), span);
        let part = |part: EntryPart, ty: Type| entry.clone().unary(Unary::OfEntry(part), ty).at(span);
        for (at, parameter) in self.schema.operations[shape.operation].iter().enumerate() {
            let register = Register::FIRST_EVENT.after(at);
            if test.registers() & register.bit() == 0 {
                continue;
            }
            if parameter.set_of().is_some() {
                return self.error(
                    ErrorCode::Unsupported,
                    pattern.span,
                    "an entry does not keep the list that its event took",
                    "write `_` for it",
                );
            }
            let argument = part(EntryPart::Argument(shape.operation, at as u8), parameter.sort.one());
            test = Expr { kind: ExprKind::Let(register, Box::new([argument, test])), ty: Type::BOOLEAN, span };
        }
        Expr::all([part(EntryPart::IsFrom(shape.operation), Type::BOOLEAN), test], span)
    }
}
