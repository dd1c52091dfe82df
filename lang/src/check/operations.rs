//! What a game's own operations and computed properties do: shortcuts, bodies, `written` sentences and formulas.

use super::Checker;
use super::declare::OwnFormula;
use super::scope::{Effect, OnCard, Origin, Scope};
use crate::diagnostic::ErrorCode;
use crate::format::SaveFormat;
use crate::ids::*;
use crate::imports::{Settlement, clash};
use crate::limits;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Ast, Name, Sentence, SentenceKind};
use crate::syntax::{STRUCTURAL, are_own_words};

#[derive(Default)]
pub struct Operations<'a> {
    pub phrases: Vec<Phrase>,
    /// Bodies not yet compiled. One is compiled early when a caller needs the type of its result.
    bodies: List<OperationId, Option<&'a Sentence>>,
    results: List<OperationId, Sort>,
    open_bodies: usize,
}

/// One `written` text.
pub struct Phrase {
    pub operation: OperationId,
    pub slots: Vec<Slot>,
    pub text: String,
    pub span: Span,
}

impl<'a> Checker<'a> {
    pub(super) fn operations(&mut self, declared: &[(OperationId, &'a Sentence)]) {
        let ids = || self.schema.operations.ids();
        self.code.acts = ids().map(|_| Act::Own).collect();
        self.code.tellings = ids().map(|_| Telling::default()).collect();
        self.code.affects = ids().map(|_| None).collect();
        let stack = self.schema.stack.into_iter().flatten().zip([Act::Push, Act::Resolve, Act::Cancel]);
        stack.chain(self.schema.use_operation.map(|id| (id, Act::Use))).for_each(|(id, act)| self.code.acts[id] = act);
        self.operations.bodies = ids().map(|_| None).collect();
        self.operations.results = ids().map(|_| Sort::Item(None)).collect();
        let last: rustc_hash::FxHashMap<OperationId, Span> = declared.iter().map(|(id, own)| (*id, own.span)).collect();
        for &(id, sentence) in declared {
            let SentenceKind::Operation(operation) = &sentence.kind else { continue };
            operation.written.iter().for_each(|text| self.declare_phrase(id, text));
            self.logging(id, operation);
            if last[&id] != sentence.span {
                continue;
            }
            self.live_ranges(id, &operation.parameters);
            if let Some(opener) = self.schema.opener_of(id) {
                self.live_ranges(opener, &operation.parameters);
                self.opener(id, operation, self.scope_of(opener));
            }
            if let Some(affected) = &operation.affects {
                let (value, _) = self.in_scope(self.scope_of(id), |checker| {
                    let value = checker.value(affected, None);
                    if value.ty.is_item() { checker.controller(value) } else { checker.coerce(value, Type::PLAYER) }
                });
                self.code.affects[id] = Some(value);
            }
            match (&operation.shortcut, &sentence.block) {
                (Some(_), None) if self.schema.opener_of(id).is_some() => {}
                (Some(shortcut), None) => {
                    drop(self.in_scope(self.scope_of(id), |checker| checker.shortcut(id, shortcut)))
                }
                (Some(_), Some(_)) => {
                    let help = "keep `is …`, and put the rest in a trigger: `after PATTERN then …`";
                    self.error(
                        ErrorCode::Unsupported,
                        sentence.span,
                        "an operation is a shortcut or has a body, not both",
                        help,
                    );
                }
                (None, Some(block)) if block.is_empty() => {
                    self.error(
                        ErrorCode::Incomplete,
                        sentence.span,
                        "nothing follows this header",
                        "indent the body, or end the sentence with `.`",
                    );
                }
                (None, block) => self.operations.bodies[id] = block.as_ref().map(|_| sentence),
            }
        }
        declared.iter().for_each(|&(id, _)| self.compile_body(id));
    }

    /// A redefinition keeps the wording, unless it gives its own.
    fn logging(&mut self, id: OperationId, operation: &ast::Operation) {
        let fill = |text: &Name| self.in_scope(self.scope_of(id), |checker| checker.template(text)).0;
        let (text, telling) = (operation.logged.as_ref().map(fill), &mut self.code.tellings[id]);
        telling.is_silent = operation.is_silent || telling.is_silent && text.is_none();
        telling.text = text.or(telling.text.take());
    }

    /// A range that is worked out in play bounds its argument by a built-in rule, as a fixed one does.
    fn live_ranges(&mut self, operation: OperationId, written: &[ast::Parameter]) {
        let parameters = &self.schema.operations[operation];
        for (position, parameter) in parameters.iter().enumerate().filter(|(_, own)| own.has_live_range) {
            let bounds =
                written.iter().find(|own| own.name.text == parameter.name).and_then(|own| own.ty.range.as_deref());
            let Some((low, Some(high))) = bounds else { continue };
            let (range, _) = self.in_scope(self.scope_of(operation), |checker| checker.range(low, high));
            if range.registers() & !Register(0).bit() != 0 {
                let help = "give it the widest range, and narrow that with a rule, which may read every argument";
                self.error(
                    ErrorCode::Unsupported,
                    range.span,
                    format!("a range may read `{}`, but no other parameter", parameters[0].name),
                    help,
                );
            }
            self.bound_argument(operation, position, &range);
            self.code.ranges.insert((operation, position), range);
        }
    }

    fn scope_of(&self, operation: OperationId) -> Scope {
        let (mut scope, operations) = (Scope::default(), &self.schema.operations);
        scope.add_parameters(&operations[operation], Register(0), operations.span(operation));
        scope
    }

    fn shortcut(&mut self, outer: OperationId, call: &ast::Expr) {
        let Ast::Call(name, arguments) = &call.kind else {
            self.error(
                ErrorCode::Unsupported,
                call.span,
                "a shortcut stands for another operation",
                "as in `is Move(Originator, Card, empty, Source, Destination)`",
            );
            return;
        };
        let Some(operation) = self.operation(name) else { return };
        let parameters = &self.schema.operations[operation];
        let chain: Vec<OperationId> = self.code.chain(operation).collect();
        if chain.contains(&outer) {
            let circle: Vec<&str> = [outer].iter().chain(&chain).map(|&id| self.schema.operations.name(id)).collect();
            self.error(
                ErrorCode::Circular,
                call.span,
                format!("these shortcuts go round in a circle: {}", circle.join(" → ")),
                "give one of them a body",
            );
        } else if self.schema.stack.is_some_and(|[push, ..]| push == operation) {
            self.error(
                ErrorCode::Unsupported,
                name.span,
                "`Push` can have no shortcut",
                "it comes about through `on the stack:`",
            );
        } else if self.schema.opener_of(operation).is_some() {
            self.error(
                ErrorCode::Unsupported,
                name.span,
                "an operation that takes a list can have no shortcut",
                "give this one a body, which runs it",
            );
        } else if operation.belongs_to_effects() {
            self.error(
                ErrorCode::Unsupported,
                name.span,
                format!("`{}` can have no shortcut", name.text),
                "it comes about through `picks`, `find` or `option for`",
            );
        } else if self.has_arguments(name, parameters, arguments.len(), call.span) {
            let mut arguments: Vec<Expr> = arguments
                .iter()
                .zip(parameters)
                .map(|(value, parameter)| self.expect(value, parameter.sort.one()))
                .collect();
            if operation == OperationId::MOVE && arguments[parameter::SOURCE].ty == Type::ANY {
                arguments[parameter::SOURCE] = arguments[parameter::CARD].clone().unary(Unary::Location, Type::ZONE);
            }
            self.code.acts[outer] = Act::Shortcut { operation, arguments };
        }
    }

    fn compile_body(&mut self, operation: OperationId) {
        let Some(sentence) = self.operations.bodies[operation].take() else { return };
        self.operations.open_bodies += 1;
        let title = self.schema.texts.find(self.schema.operations.name(operation)).into();
        let effect = Effect { may_return: true, title, ..Effect::default() };
        let (body, scope) = self.in_scope(self.scope_of(operation), |checker| checker.body(sentence, effect));
        self.operations.open_bodies -= 1;
        self.code.acts[operation] = Act::Body(body);
        let is_standard = self.sources.is_standard(self.code.bodies[body].span.file);
        if is_standard && self.schema.operations.name(operation) == "FinishTurn" && self.schema.format > SaveFormat::One
        {
            self.code.turn_finisher = Some(operation);
        }
        if let Some(ty) = scope.effect.and_then(|effect| effect.returns) {
            self.operations.results[operation] = ty.sort;
        }
    }

    /// The sort of what an operation moves or returns.
    pub(super) fn result_sort(&mut self, operation: OperationId) -> Sort {
        let innermost = self.code.chain(operation).last().unwrap_or(operation);
        if self.operations.open_bodies >= limits::NESTING {
            return Sort::Any;
        }
        self.compile_body(innermost);
        // A body that calls itself has not said yet.
        let is_open = self.operations.open_bodies > 0
            && matches!(self.code.acts[innermost], Act::Own)
            && !innermost.is_built_in();
        if is_open { self.effect().returns.map_or(Sort::Any, |ty| ty.sort) } else { self.operations.results[innermost] }
    }

    fn declare_phrase(&mut self, operation: OperationId, text: &Name) {
        match self.slots(operation, &text.text) {
            Err((message, help)) => drop(self.error(ErrorCode::BadPhrase, text.span, message, help)),
            Ok(slots) => {
                let alike =
                    |(a, b): (&Slot, &Slot)| a == b || !matches!((a, b), (Slot::Word(_), _) | (_, Slot::Word(_)));
                let clashes =
                    |known: &&Phrase| known.slots.len() == slots.len() && known.slots.iter().zip(&slots).all(alike);
                let known = self.operations.phrases.iter().find(clashes);
                if let Some(known) = known.filter(|known| known.span.file != text.span.file) {
                    let what = format!("the sentence \"{}\"", known.text);
                    self.problems.push(clash(&what, known.span, text.span, Settlement::Rename, self.sources));
                } else if let Some(known) = known {
                    let message = format!(
                        "`{}` already has a sentence that reads like this",
                        self.schema.operations.name(known.operation)
                    );
                    self.error(ErrorCode::NameClash, text.span, message, "change a word of it");
                }
                let names_all =
                    (1..self.schema.operations[operation].len()).all(|at| slots.contains(&Slot::Parameter(at)));
                if names_all && matches!(slots[..], [Slot::Parameter(_), ..]) && !slots.contains(&Slot::Result) {
                    self.code.sayings.push((operation, slots.clone()));
                }
                let best = &mut self.code.tellings[operation].written;
                let has_subject = |slots: &[Slot]| matches!(slots, [Slot::Parameter(_), ..]);
                if !slots.contains(&Slot::Result)
                    && best.as_ref().is_none_or(|best| has_subject(&slots) && !has_subject(best))
                {
                    *best = Some(slots.clone());
                }
                self.operations.phrases.push(Phrase { operation, slots, text: text.text.clone(), span: text.span });
            }
        }
    }

    fn slots(&self, operation: OperationId, text: &str) -> Result<Vec<Slot>, (String, String)> {
        let parameters = &self.schema.operations[operation];
        let signature = Schema::signature(self.schema.operations.name(operation), parameters);
        let mut slots = Vec::new();
        for word in text.trim_end_matches('.').split_whitespace() {
            let slot = match word.strip_prefix('{').and_then(|word| word.strip_suffix('}')) {
                Some("result") => Slot::Result,
                Some(name) => Slot::Parameter(
                    parameters.iter().position(|parameter| parameter.name == name).ok_or_else(|| {
                        (
                            format!("the operation has no parameter `{name}`"),
                            format!("it is `{signature}`; `{{result}}` names what it gives"),
                        )
                    })?,
                ),
                None if word.chars().all(char::is_lowercase) => Slot::Word(word.to_owned()),
                None => {
                    return Err((
                        format!("`{word}` cannot be a word of a sentence"),
                        "use lower-case words and `{Parameter}`s".to_owned(),
                    ));
                }
            };
            if !matches!(slot, Slot::Word(_)) && slots.contains(&slot) {
                return Err((
                    format!("`{word}` appears twice in this sentence"),
                    "give each parameter one place".to_owned(),
                ));
            }
            slots.push(slot);
        }
        if let Some(missing) = (1..parameters.len()).find(|position| !slots.contains(&Slot::Parameter(*position))) {
            let name = &parameters[missing].name;
            return Err((
                format!("this sentence has no place for `{name}`"),
                format!("add `{{{name}}}`; only the first parameter may be left out"),
            ));
        }
        let words = || slots.iter().filter_map(|slot| if let Slot::Word(word) = slot { Some(&**word) } else { None });
        let starts_structure = matches!(slots.first(), Some(Slot::Word(word)) if STRUCTURAL.contains(&&**word));
        let splits_sentence = words().any(|word| {
            matches!(word, "where" | "then" | "else" | "if" | "this" | "empty" | "true" | "false" | "done")
        });
        if starts_structure || splits_sentence || !are_own_words(&words().collect::<Vec<_>>()) {
            let help = "use a word of your own, and none of `where`, `if`, `then`, `else`, `this`, `empty`, `true`, `false` and `done`";
            return Err(("this sentence could be taken for one of the language's own".to_owned(), help.to_owned()));
        }
        Ok(slots)
    }

    pub(super) fn formulas(&mut self, formulas: &[(PropertyId, &ast::Expr)]) {
        for &(id, formula) in formulas {
            let (property, mut scope) = (&self.schema.properties[id], Scope::default());
            if property.holder != Holder::State {
                let (name, ty) = (self.schema.holder_name(property.holder), property.holder.sort().one());
                scope.add(name, formula.span, Variable::Register(Register(0)), ty, Origin::Parameter);
            }
            self.code.formulas[id] = Some(self.in_scope(scope, |checker| checker.expect(formula, property.ty)).0);
        }
    }

    /// Puts the formulas that cards give a property in front of what it would otherwise be.
    pub(super) fn own_formulas(&mut self, formulas: &[OwnFormula]) {
        let mut sorted: Vec<&OwnFormula> = formulas.iter().collect();
        sorted.sort_by_key(|own| (own.property, own.card));
        for alike in sorted.chunk_by(|a, b| a.property == b.property) {
            let (id, span) = (alike[0].property, alike[0].formula.span);
            let ty = self.schema.properties[id].ty;
            let mut compiled: Vec<Expr> = alike.iter().map(|own| self.own_formula(own, ty)).collect();
            let stored = ExprKind::Stored(id, Box::new(Expr::register(Register(0), Type::ITEM, span)));
            compiled.push(self.code.formulas[id].take().unwrap_or(Expr { kind: stored, ty, span }));
            let cards = alike.iter().map(|own| own.card).collect();
            self.code.formulas[id] = Some(Expr { kind: ExprKind::ByCard(cards, compiled), ty, span });
        }
    }

    fn own_formula(&mut self, own: &OwnFormula, ty: Type) -> Expr {
        let (mut scope, sort) = (Scope::on(OnCard::Fact(own.card)), Sort::Item(Some(self.schema.cards[own.card].kind)));
        scope.add("this", own.formula.span, Variable::Register(Register(0)), sort.one(), Origin::Parameter);
        self.combination.clone_from(&own.combination);
        let (formula, _) = self.in_scope(scope, |checker| checker.expect(own.formula, ty));
        self.combination.clear();
        formula
    }
}
