//! Compiles an effect's sentences to steps.

use super::Checker;
use super::scope::{Binding, Effect, Origin};
use super::set_moves::members_of;
use super::values::as_text;
use crate::diagnostic::ErrorCode;
use crate::ids::*;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, Name, Sentence, SentenceKind as Kind};
use crate::value::{Arithmetic, Value};

/// Stands in for a jump's target until the end of its block is known.
pub const UNKNOWN: usize = usize::MAX;

impl Checker<'_> {
    /// Compiles the block under a trigger or an operation.
    pub(super) fn body(&mut self, header: &Sentence, effect: Effect) -> BodyId {
        self.scope.effect = Some(effect);
        // A pattern's new name shares a register with a parameter, and binding one again must not change the other.
        // A set's members are named at once, since they are kept only for the length of a move.
        for at in 0..self.scope.bindings.len() {
            let Binding { variable, ty, origin, span, .. } = self.scope.bindings[at];
            let value = members_of(Expr { kind: ExprKind::Variable(variable), ty, span });
            if origin == Origin::NewName || value.ty != ty {
                let own = self.scope.allocate(value.ty.list);
                (self.scope.bindings[at].variable, self.scope.bindings[at].ty) = (own, value.ty);
                self.set(own, value, header.span);
            }
        }
        let group = self.effect().group.take().map(|(name, register, sort)| {
            let list = self.scope.new_list();
            self.scope.add(&format!("{name}s"), header.span, Variable::List(list), sort.many(), Origin::Effect);
            (register, list)
        });
        let event = (self.schema.asks_of_events && self.effect().is_trigger).then(|| self.scope.new_list());
        self.recall_moved_card(header);
        let retest = self.effect().retest.take().map(|test| self.emit(Step::JumpUnless(test, UNKNOWN), header.span));

        self.effect().opening = self.effect().steps.len();
        self.effects(header.children());
        retest.into_iter().for_each(|jump| self.land(jump));
        let (steps, returns) = (std::mem::take(&mut self.effect().steps), self.effect().returns.is_some());
        let has = |wanted: fn(&Step) -> bool| steps.iter().any(|(step, _)| wanted(step));
        self.code.bodies.push(Body {
            has_cost: has(|step| matches!(step, Step::OpenCost)),
            pushes: has(|step| matches!(step, Step::Push { .. })),
            steps,
            locals: self.scope.locals,
            lists: self.scope.lists,
            returns,
            group,
            event,
            span: header.span,
        })
    }

    /// An effect typed in play, on behalf of the deciding player.
    pub(super) fn typed(&mut self, sentence: &Sentence) {
        self.scope.add("Originator", sentence.span, Variable::Register(Register(0)), Type::PLAYER, Origin::Parameter);
        let body = self.body(sentence, Effect::default());
        self.code.typed.push(body);
    }

    pub(super) fn effect(&mut self) -> &mut Effect {
        self.scope.effect.get_or_insert_default()
    }

    pub(super) fn emit(&mut self, step: Step, span: Span) -> usize {
        self.effect().steps.push((step, span));
        self.effect().steps.len() - 1
    }

    pub(super) fn set(&mut self, variable: Variable, value: Expr, span: Span) {
        self.emit(Step::Assign(Assignment { target: Target::Variable(variable), change: None, value }), span);
    }

    /// Points the jump at `step` to whatever is emitted next.
    pub(super) fn land(&mut self, step: usize) {
        let steps = &mut self.effect().steps;
        let here = steps.len();
        match &mut steps[step].0 {
            Step::Jump(target) | Step::JumpUnless(_, target) => *target = here,
            Step::CountDown { exit, .. } | Step::Next { exit, .. } | Step::Push { exit, .. } => *exit = here,
            _ => {}
        }
    }

    pub(super) fn effects(&mut self, mut sentences: &[Sentence]) {
        while let [first, rest @ ..] = sentences {
            let takes_else = matches!(first.kind, Kind::If(_) | Kind::Offer { .. } | Kind::Broken(_));
            let elses =
                if takes_else { rest.iter().take_while(|next| matches!(next.kind, Kind::Else(_))).count() } else { 0 };
            match first.kind {
                Kind::If(_) | Kind::Offer { .. } => self.branches(&sentences[..=elses], None),
                _ => self.step(first),
            }
            sentences = &rest[elses..];
        }
    }

    pub(super) fn branch(&mut self, sentences: &[Sentence]) {
        self.effect().branches += 1;
        self.effects(sentences);
        self.effect().branches -= 1;
    }

    /// Asks an `option for`, and gives the condition that it was accepted.
    pub(super) fn offer(&mut self, header: &Sentence, player: &ast::Expr, prompt: Option<&Name>) -> Expr {
        let (player, manner) = (self.expect(player, Type::PLAYER), self.manner(prompt));
        let subject = header.children().first().unwrap_or(header).span;
        self.emit(Step::Offer(Box::new(Offer { player, manner, subject })), header.span);
        Expr::global(Global::Done, Type::BOOLEAN, header.span)
    }

    /// An `if` or `option for`, and each `else` after it. `answer` stands in for an option that was asked earlier.
    pub(super) fn branches(&mut self, branches: &[Sentence], mut answer: Option<Expr>) {
        let mut exits = Vec::new();
        for (at, branch) in branches.iter().enumerate() {
            let test = match &branch.kind {
                Kind::If(condition) | Kind::Else(Some(condition)) => {
                    Some(Step::JumpUnless(self.condition(condition), UNKNOWN))
                }
                Kind::Offer { player, prompt } => {
                    let accepted = answer.take().unwrap_or_else(|| self.offer(branch, player, prompt.as_ref()));
                    Some(Step::JumpUnless(accepted, UNKNOWN))
                }
                _ => None,
            };
            let skip = test.map(|test| self.emit(test, branch.span));
            self.branch(branch.children());
            if let Some(next) = branches.get(at + 1) {
                exits.push(self.emit(Step::Jump(UNKNOWN), branch.span));
                if skip.is_none() {
                    self.error(
                        ErrorCode::NoEffect,
                        next.span,
                        "this follows a plain `else`, so it can never run",
                        "put the plain `else` last",
                    );
                }
            }
            skip.into_iter().for_each(|skip| self.land(skip));
        }
        exits.into_iter().for_each(|exit| self.land(exit));
    }

    fn step(&mut self, sentence: &Sentence) {
        let span = sentence.span;
        let step = match &sentence.kind {
            Kind::Braces => return self.effects(sentence.children()),
            Kind::While(condition) => return self.while_loop(sentence, condition),
            Kind::Repeat(times) => return self.counted_loop(sentence, times),
            Kind::For { name, list, at_once, in_secret } => {
                return self.for_each(sentence, name, list, *at_once, *in_secret);
            }
            Kind::LeaveLoop => return self.leave_loop(span),
            Kind::Let { name, value } => self.let_be(name, value),
            Kind::Assign(assignment @ ast::Assignment { because: Some(reason), .. }) => {
                self.reasoned(assignment, reason, span).map(Step::Assign)
            }
            Kind::Assign(assignment) if let Some(entry) = self.retargeted(assignment) => {
                Some(self.retarget(entry, &assignment.value, span))
            }
            Kind::Assign(assignment) => self.assignment(assignment).map(Step::Assign),
            Kind::Gains(card) if self.effect().in_layer => Some(self.gift(card, sentence)),
            Kind::Bare(line) if let Some(text) = as_text(line).filter(|_| self.effect().in_panel) => {
                Some(self.panel_line(&text))
            }
            Kind::Bare(call) => self.call_by_name(call, None),
            Kind::Phrase(parts) if self.effect().in_layer => self.layer_phrase(parts, span),
            Kind::Phrase(parts) => self.phrase(parts, span),
            Kind::Reads { card, new, old } if self.effect().in_layer => Some(self.text_change(card, new, old)),
            Kind::Again(call) => self.call_by_name(call, None).map(|step| self.again(step, span)),
            Kind::Cost => return self.cost(sentence),

            Kind::Require { condition, because } => Some(self.require(condition, because.as_ref(), span)),
            Kind::OnTheStack => return self.on_the_stack(sentence),
            Kind::Resolve(entry) => self.resolve(entry),
            Kind::Cancel(entry) => self.cancel(entry),
            Kind::Move { keeper: Some(_), .. } => return self.move_until(sentence),
            Kind::Move { cards, from, to, depth, reason, face_down, keeper: None } => {
                let call = self.move_sentence(cards, from.as_ref(), to, depth.as_ref(), reason.as_ref(), span);
                Some(Step::Perform(Call { face_down: face_down.is_some(), ..call }))
            }
            Kind::Create(create) => return self.create(create, span),
            Kind::Turn { cards, is_down } => return self.turn(cards, *is_down, span),
            Kind::PointOut(hint) => Some(self.point_out(hint, span)),
            Kind::Tell { players, text } => {
                let players = self.value(players, Some(Type::PLAYER));
                Some(Step::Tell { players: self.one_or_many(players, Sort::Player), text: self.template(text) })
            }
            Kind::Shuffle { zone, part } => self.shuffle(zone, part.as_ref(), span),
            Kind::Deal { count, from, first } => self.deal(count, from, first.as_ref(), span),
            Kind::Pick(pick) => self.pick(pick, span),
            Kind::Find(selection) => self.find(selection),
            Kind::Take { revealer, count, name, from } => {
                self.take(revealer.as_ref(), count.as_ref(), name, from, span)
            }
            Kind::Reveal { player, cards } => Some(self.show(player, cards, true)),
            Kind::Look { player, cards } => Some(self.show(player, cards, false)),
            Kind::AddRule { name, until, once } => {
                Some(Step::AddRule(self.addition(sentence, name.as_ref(), until.as_ref(), *once)))
            }
            Kind::RemoveRule(name) => self.rule_name(name).map(Step::RemoveRule),
            Kind::RemoveStep(step) => Some(Step::RemoveStep(self.expect(step, Type::NUMBER))),
            Kind::RemoveThisRule if self.effect().is_trigger => Some(Step::RemoveThisRule),
            Kind::RemoveThisRule => {
                return drop(self.error(
                    ErrorCode::Misplaced,
                    span,
                    "this stands in no trigger, so there is no rule to remove",
                    "write `remove rule named \"Name\".`",
                ));
            }
            Kind::TransitionTo(state) => Some(Step::RequestTransition(self.expect(state, Type::STATE))),
            Kind::Return(_) | Kind::Stop if self.effect().loops.iter().any(|open| open.at_once) => {
                return self.refuse_leaving(span);
            }
            Kind::Return(value) => Some(self.give_back(value, span)),
            Kind::Stop => Some(Step::Return(None)),
            Kind::Broken(names) => {
                // It may have bound any of these.
                for name in names.iter().filter(|name| !self.scope.has(name)).collect::<Vec<_>>() {
                    self.bind_broken(&Name { text: name.clone(), span });
                }
                None
            }
            _ => return self.misplaced(sentence, "in an effect"),
        };
        self.effect().steps.extend(step.map(|step| (step, span)));
    }

    /// Makes a name known after the sentence that was to bind it failed.
    pub(super) fn bind_broken(&mut self, name: &Name) {
        let is_known = self.speculate(|checker| checker.known_name(name, None)).is_some();
        if !is_known && !matches!(&*name.text, "State" | "Input") {
            let variable = self.scope.allocate(false);
            self.scope.add(&name.text, name.span, variable, Type::BROKEN, Origin::Parameter);
        }
    }

    fn let_be(&mut self, name: &Name, value: &ast::Expr) -> Option<Step> {
        if matches!(&value.kind, ast::ExprKind::Call(called, _) if !self.gives_value(called)) {
            return self.call_by_name(value, Some(name));
        }
        let value = self.value(value, None);
        let target = Target::Variable(self.bind(name, value.ty));
        Some(Step::Assign(Assignment { target, change: None, value }))
    }

    fn require(&mut self, condition: &ast::Expr, because: Option<&Name>, span: Span) -> Step {
        if !self.effect().in_cost {
            let help = "put it under `cost:`, where it makes the move illegal; to end an effect early, write `if … then stop.`";
            self.error(ErrorCode::Misplaced, span, "`require` belongs in a cost", help);
        }
        Step::Require { condition: self.condition(condition), because: because.map(|text| self.template(text)) }
    }

    fn give_back(&mut self, value: &ast::Expr, span: Span) -> Step {
        if !self.effect().may_return {
            self.error(
                ErrorCode::Misplaced,
                span,
                "only an operation's body can return a value",
                "end a trigger early with `stop.`",
            );
        }
        let earlier = self.effect().returns.filter(|ty| *ty != Type::ANY);
        let mut value = self.value(value, earlier);
        if let Some(ty) = earlier {
            value = self.coerce(value, ty);
        } else if value.ty.list {
            value = self.error(
                ErrorCode::WrongType,
                value.span,
                "an operation returns one value, not a list",
                "return its `Top` or its `Count`",
            );
        }
        self.effect().returns = earlier.or(Some(value.ty));
        Step::Return(Some(value))
    }

    /// An assignment with a `because`, which only the log reads.
    fn reasoned(&mut self, assignment: &ast::Assignment, reason: &Name, span: Span) -> Option<Assignment> {
        let (assignment, text) = (self.assignment(assignment)?, self.template(reason));
        if !matches!(assignment.target, Target::Property(..)) || assignment.value.ty.list {
            let help = "only a change to a property with one value is given a reason; remove `because …`";
            self.error(ErrorCode::Unsupported, reason.span, "the log has no line for this", help);
        }
        self.code.reasons.insert(span, text);
        Some(assignment)
    }

    pub(super) fn assignment(&mut self, assignment: &ast::Assignment) -> Option<Assignment> {
        let ast::Assignment { target, change, value, is_out_of_turn, .. } = assignment;
        if let Some(name) =
            target.as_name().filter(|name| change.is_none() && self.scope.effect.is_some() && self.is_unbound(name))
        {
            self.error(
                ErrorCode::UnknownName,
                name.span,
                format!("nothing here is called `{}`", name.text),
                format!("to bind a new name, write `let {} = …`", name.text),
            );
            self.bind_broken(&name);
            return None;
        }
        let place = self.place(target);
        let mut value = self.value(value, Some(place.ty));
        if place.ty == Type::ANY
            && !value.ty.list
            && let Some(name) = target.as_name()
        {
            self.bind(&name, value.ty);
        } else if place.ty.list
            && (change.is_some() || place.as_unary(Unary::Types).is_some())
            && (change.is_some() || value.ty != Type::ANY)
            && !value.ty.list
            && value.ty != Type::ZONE
        {
            let element = self.coerce(value, place.ty.sort.one());
            value = Expr { span: element.span, ty: place.ty, kind: ExprKind::List(vec![element]) };
        } else {
            value = self.coerce(value, place.ty);
        }
        if *change == Some(Arithmetic::Subtract) && place.ty.is_nested() {
            self.as_list(place.clone());
        }
        if change.is_some() && !place.ty.list && !matches!(place.ty, Type::NUMBER | Type::DECIMAL | Type::BROKEN) {
            self.mismatch(&place, Type::NUMBER);
        }
        let in_layer = self.scope.effect.as_ref().is_some_and(|effect| effect.in_layer);
        let mut target = if in_layer { self.layer_target(place) } else { self.target(place) }?;
        match target {
            Target::Property(property, _) => self.code.assigned[property] = true,
            Target::ActivePlayer if *is_out_of_turn => target = Target::ActivePlayerOutOfTurn,
            _ => {}
        }
        Some(Assignment { target, change: *change, value })
    }

    fn is_unbound(&self, name: &Name) -> bool {
        let names = self.candidates(None);
        !names.contains(&&*name.text)
            && crate::english::closest(&name.text, names).is_none()
            && Seat::parse(&name.text).is_none()
            && self.schema.zone_kinds.find(&name.text).is_none()
    }

    fn target(&mut self, place: Expr) -> Option<Target> {
        let (text, span) = (self.quote(place.span), place.span);
        let help = match place.kind {
            _ if place.ty.is_broken() => return None,
            ExprKind::Global(Global::ActivePlayer) => return Some(Target::ActivePlayer),
            ExprKind::Stored(property, _) if Some(property) == self.schema.face_down => {
                "write `turn Card face down.`, or end a `move` or a `given` with `face down`"
            }
            ExprKind::Stored(property, holder) if property > PropertyId::DESCRIPTION => {
                return Some(Target::Property(property, *holder));
            }
            ExprKind::Computed(property, holder) if !self.schema.properties[property].computed => {
                return Some(Target::Property(property, *holder));
            }
            ExprKind::Variable(Variable::Register(Register::THIS | Register::OWNER)) => {
                "move the card to change who controls it"
            }
            ExprKind::Variable(variable) => return Some(Target::Variable(variable)),
            ExprKind::Binary(Binary::OrElse, sides) => match *sides {
                [owner @ Expr { kind: ExprKind::Stored(PropertyId::OWNER, _), .. }, _] => return self.target(owner),
                _ => "several kinds of item have it: call the item by its kind, as in `picks Token`",
            },
            ExprKind::Computed(..) => {
                "it is computed: change what its formula reads, or declare it with `=` in place of `is`"
            }
            ExprKind::Constant(_) | ExprKind::Unary(Unary::Zone(_), _) if place.ty == Type::ZONE => {
                "a zone changes by moves; to put it in an order, move its cards out, and the ordered list back in"
            }
            ExprKind::Global(Global::Phase) => "write `transition to STATE.`, or `given state STATE.` in a scenario",
            ExprKind::Global(Global::DecidingPlayer) => return Some(Target::DecidingPlayer),
            ExprKind::Unary(Unary::Location | Unary::LastLocation | Unary::ZoneOwner, _) => {
                "write `move Card to ZONE.`"
            }
            ExprKind::Unary(Unary::Controller, _) => "move the card, or change its controller in a layer",
            ExprKind::Unary(Unary::Types, _) => {
                "types follow from facts, as in `if CONDITION then Card.Type is Name.`, or change in a layer"
            }
            _ => {
                "only a stored property, `ActivePlayer`, `DecidingPlayer`, or a name bound by the effect can be assigned"
            }
        };
        self.error(ErrorCode::ReadOnly, span, format!("`{text}` cannot be assigned"), help);
        None
    }

    fn deal(&mut self, count: &ast::Expr, from: &ast::Expr, first: Option<&ast::Expr>, span: Span) -> Option<Step> {
        let first = first.map(|player| self.expect(player, Type::PLAYER));
        let (count, from) = (self.expect(count, Type::NUMBER), self.expect(from, Type::ZONE));
        let hand = self.schema.hand;
        if hand.is_none() {
            self.error(
                ErrorCode::UnknownName,
                span,
                "`deal` gives cards to each player's `Hand`, and there is none",
                "add `define zone Hand for each Player, visible to Owner.`, or give another zone the trait `dealt to`",
            );
        }
        Some(Step::Deal(Box::new(Deal { count, from, first, hand: hand? })))
    }

    /// Names the top of `cards`: one card, or a list if a count is given.
    pub(super) fn take_from(&mut self, cards: Expr, count: Option<&ast::Expr>, name: &Name, span: Span) -> Expr {
        let cards = self.as_list(cards);
        let ty = Type { sort: cards.ty.sort, list: super::picks::is_plural(count, name) };
        let count = count
            .map_or(Expr::constant(Value::from_count(1), Type::NUMBER, span), |count| self.expect(count, Type::NUMBER));
        let into = self.bind(name, ty);
        self.emit(Step::Take { cards, count, into }, span);
        Expr { kind: ExprKind::Variable(into), ty, span: name.span }
    }

    fn take(
        &mut self,
        revealer: Option<&ast::Expr>,
        count: Option<&ast::Expr>,
        name: &Name,
        from: &ast::Expr,
        span: Span,
    ) -> Option<Step> {
        let (player, cards) =
            (revealer.map(|player| self.expect(player, Type::PLAYER)), self.value(from, Some(Type::ZONE)));
        let taken = self.take_from(cards, count, name, span);
        Some(self.shown(player?, taken, true))
    }

    fn show(&mut self, player: &ast::Expr, cards: &ast::Expr, to_all: bool) -> Step {
        let (player, cards) = (self.expect(player, Type::PLAYER), self.value(cards, Some(Type::ITEM)));
        self.shown(player, cards, to_all)
    }

    fn shown(&mut self, player: Expr, cards: Expr, to_all: bool) -> Step {
        self.effect().has_looked = true;
        Step::Show { player, cards: self.one_or_many(cards, Sort::Item(None)), to_all }
    }

    /// A list, or one value as a list.
    pub(super) fn one_or_many(&mut self, mut value: Expr, sort: Sort) -> Expr {
        if value.ty.common(sort.one()).is_some() {
            value = Expr { span: value.span, ty: sort.many(), kind: ExprKind::List(vec![value]) };
        }
        self.coerce(value, sort.many())
    }
}
