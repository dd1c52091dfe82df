//! `while`, `repeat` and `for`.

use super::Checker;
use super::effects::UNKNOWN;
use super::scope::{Loop, Origin};
use crate::diagnostic::ErrorCode;
use crate::format::SaveFormat;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, Name, Sentence, SentenceKind as Kind};
use crate::value::Value;

pub fn asks(sentence: &Sentence) -> bool {
    matches!(sentence.kind, Kind::Pick(_) | Kind::Offer { .. }) || sentence.children().iter().any(asks)
}

/// Whether the other players could notice this step.
fn shows(step: &Step) -> bool {
    match step {
        Step::Assign(assignment) => !matches!(assignment.target, Target::Variable(_)),
        Step::Show { to_all, .. } => *to_all,
        _ => matches!(
            step,
            Step::Push { .. } | Step::Perform(_) | Step::Deal(_) | Step::AddRule(_) | Step::RemoveRule(_)
        ),
    }
}

impl Checker<'_> {
    /// A loop whose first step, made by `head`, leaves it when it is over.
    fn repeat(
        &mut self,
        span: Span,
        at_once: bool,
        head: impl FnOnce(&mut Self) -> Step,
        body: impl FnOnce(&mut Self),
    ) {
        let (outer, start) = (self.effect().outer_loop, self.effect().steps.len());
        self.effect().outer_loop = outer.or(Some(span));
        let head = head(self);
        let exit = self.emit(head, span);
        self.effect().loops.push(Loop { exits: vec![exit], at_once });
        self.effect().branches += 1;
        body(self);
        self.effect().branches -= 1;
        self.emit(Step::Jump(start), span);
        self.effect().loops.pop().unwrap_or_default().exits.into_iter().for_each(|exit| self.land(exit));
        self.effect().outer_loop = outer;
    }

    pub(super) fn while_loop(&mut self, sentence: &Sentence, condition: &ast::Expr) {
        let head = |checker: &mut Self| Step::JumpUnless(checker.condition(condition), UNKNOWN);
        self.repeat(sentence.span, false, head, |checker| checker.effects(sentence.children()));
    }

    pub(super) fn counted_loop(&mut self, sentence: &Sentence, times: &ast::Expr) {
        let (times, left) = (self.expect(times, Type::NUMBER), self.scope.new_local());
        self.set(Variable::Local(left), times, sentence.span);
        let head = |_: &mut Self| Step::CountDown { left, exit: UNKNOWN };
        self.repeat(sentence.span, false, head, |checker| checker.effects(sentence.children()));
    }

    pub(super) fn leave_loop(&mut self, span: Span) {
        let jump = self.emit(Step::Jump(UNKNOWN), span);
        match self.effect().loops.last_mut() {
            Some(Loop { at_once: true, .. }) => self.refuse_leaving(span),
            Some(open) => open.exits.push(jump),
            None => drop(self.error(
                ErrorCode::Misplaced,
                span,
                "there is no loop to leave here",
                "`stop.` ends the whole effect",
            )),
        }
    }

    pub(super) fn refuse_leaving(&mut self, span: Span) {
        self.error(
            ErrorCode::Misplaced,
            span,
            "a loop that runs `at once` cannot be left half way",
            "put the rest of it under an `if`",
        );
    }

    /// The loop behind a sentence that acts on each element of a list.
    pub(super) fn for_unnamed(&mut self, elements: Expr, body: impl FnOnce(&mut Self, Expr)) {
        let (ty, span) = (elements.ty.element(), elements.span);
        let (list, cursor, into) = (self.scope.new_list(), self.scope.new_local(), self.scope.allocate(false));
        self.set(Variable::List(list), elements, span);
        self.set(Variable::Local(cursor), Expr::constant(Value::ZERO, Type::NUMBER, span), span);
        let element = Expr { kind: ExprKind::Variable(into), ty, span };
        self.repeat(
            span,
            false,
            |_| Step::Next { list, cursor, into, exit: UNKNOWN },
            |checker| body(checker, element),
        );
    }

    /// One pass over the list kept in `list`.
    fn pass(
        &mut self,
        span: Span,
        (name, list, ty): (&Name, usize, Type),
        at_once: bool,
        body: impl FnOnce(&mut Self),
    ) {
        let cursor = self.scope.new_local();
        self.set(Variable::Local(cursor), Expr::constant(Value::ZERO, Type::NUMBER, span), span);
        self.repeat(
            span,
            at_once,
            |checker| Step::Next { list, cursor, into: checker.bind(name, ty), exit: UNKNOWN },
            body,
        );
    }

    /// In `for Other in Players where Other is not P1`, the loop's name stands for the element being tested.
    fn loop_list(&mut self, name: &Name, elements: &ast::Expr) -> Expr {
        let Some((among, condition)) = elements.split(ast::Binary::Where) else { return self.any_list(elements) };
        let among = self.loop_list(name, among);
        let mentions =
            |wanted: &str| condition.parts().iter().any(|part| part.as_name().is_some_and(|own| own.text == wanted));
        let mut names = self.element_names(among.ty.sort);
        let is_taken = self.speculate(|checker| checker.known_name(name, None)).is_some();
        // `for P in Players where Player is not P` compares each player with an earlier `P`.
        let means_earlier = names.iter().any(|usual| mentions(usual)) || self.schema.format == SaveFormat::One;
        if among.ty.is_broken() || !mentions(&name.text) || is_taken && means_earlier {
            return self.search(among, Search::Where, condition).at(elements.span);
        }
        names.push(name.text.clone());
        let test = |checker: &mut Self, element: Register| (element, checker.condition(condition));
        let (((element, test), _), ty) =
            (self.with_element(&names, among.ty.element(), condition.span, test), among.ty);
        among.search(Search::Where, element, test, ty).at(elements.span)
    }

    /// A phrase may stand for one card or player, or for several, and goes through them alike.
    fn one_as_list(&mut self, one: &ast::Expr) -> Option<Expr> {
        let is_one = |ty: Type| !ty.list && matches!(ty.sort, Sort::Item(_) | Sort::Player);
        let value = self.speculate(|checker| Some(checker.value(one, None)).filter(|value| is_one(value.ty)))?;
        Some(Expr { ty: value.ty.sort.many(), span: value.span, kind: ExprKind::List(vec![value]) })
    }

    pub(super) fn for_each(
        &mut self,
        sentence: &Sentence,
        name: &Name,
        elements: &ast::Expr,
        at_once: bool,
        in_secret: bool,
    ) {
        let list =
            self.speculate(|checker| Some(checker.loop_list(name, elements))).or_else(|| self.one_as_list(elements));
        let (elements, span) = (list.unwrap_or_else(|| self.loop_list(name, elements)), sentence.span);
        let (list, was_secret) = (self.scope.new_list(), self.effect().in_secret);
        let each = (name, list, elements.ty.element());
        self.set(Variable::List(list), elements, span);
        self.effect().in_secret |= in_secret;
        if at_once {
            self.at_once(sentence, each);
        } else {
            self.pass(span, each, false, |checker| checker.effects(sentence.children()));
        }
        self.effect().in_secret = was_secret;
    }

    /// Two passes. The first runs the block as far as its last question, and puts by the names that it bound. The second
    /// takes them back and runs the rest, as one batch.
    fn at_once(&mut self, sentence: &Sentence, each: (&Name, usize, Type)) {
        let (block, span, list) = (sentence.children(), sentence.span, self.scope.new_list());
        let is_else = |sentence: &&Sentence| matches!(sentence.kind, Kind::Else(_));
        let last = block.iter().rposition(asks);
        let last = last.and_then(|last| block[..=last].iter().rposition(|sentence| !is_else(&sentence)));
        let end = last.map_or(0, |last| last + 1 + block[last + 1..].iter().take_while(is_else).count());
        // Of a last `option for`, only the asking comes first.
        let option = last.filter(|&last| matches!(block[last].kind, Kind::Offer { .. })).unwrap_or(end);
        let (mut names, mut answer, first_step) = (Vec::new(), None, self.effect().steps.len());
        self.pass(span, each, true, |checker| {
            checker.effects(&block[..option]);
            if let [header @ Sentence { kind: Kind::Offer { player, prompt }, .. }, ..] = &block[option..end] {
                let (accepted, kept) = (checker.offer(header, player, prompt.as_ref()), checker.scope.allocate(false));
                checker.set(kept, accepted, header.span);
                names.push(kept);
                answer = Some(Expr { kind: ExprKind::Variable(kept), ty: Type::BOOLEAN, span: header.span });
            }
            let bound = checker.scope.bindings.iter().filter(|binding| {
                binding.origin == Origin::Effect && binding.span.file == span.file && binding.span > span
            });
            names.extend(bound.map(|binding| binding.variable));
            checker.emit(Step::Stash { names: names.clone(), list }, span);
        });
        if let Some(&(_, early)) = self.effect().steps[first_step..].iter().find(|(step, _)| shows(step)) {
            let help = "put it after the last pick, and outside any block that has a pick in it";
            self.warn(
                ErrorCode::LikelyMistake,
                early,
                "this happens before the later players have chosen, and not `at once`",
                help,
            );
        }
        self.emit(Step::OpenBatch, span);
        self.pass(span, each, true, |checker| {
            checker.emit(Step::Unstash { names, list }, span);
            checker.branches(&block[option..end], answer);
            checker.effects(&block[end..]);
        });
        self.emit(Step::CloseBatch, span);
    }
}
