//! Patterns: an operation with a value, a name or a condition for each parameter.

use super::Checker;
use super::scope::Origin;
use crate::diagnostic::ErrorCode;
use crate::english::{Help, closest, count};
use crate::format::SaveFormat;
use crate::ids::*;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Ast, Name};

/// A pattern's parts, with each argument matched to a parameter.
pub struct Shape<'p> {
    pub operation: OperationId,
    pub cause: Option<Cause>,
    arguments: Vec<(usize, &'p ast::Expr)>,
    /// All the arguments, if they do not fit the parameters. The rest of the sentence is still worth checking.
    misplaced: &'p [ast::Expr],
    wheres: Vec<&'p ast::Expr>,
    pub span: Span,
}

#[derive(Default)]
pub struct Pattern {
    /// The tests that its plain values and kinds make.
    pub values: Vec<Expr>,
    pub conditions: Vec<Expr>,
    pub wheres: Vec<Expr>,
    /// In history, the arguments whose plain values are read when the count is.
    pub present_values: Vec<(Expr, Expr)>,
}

impl Checker<'_> {
    pub(super) fn operation(&mut self, name: &Name) -> Option<OperationId> {
        if self.schema.relations.find(&name.text).is_some() && self.schema.operations.find(&name.text).is_none() {
            let help = format!("test it in a condition, as in `Play(_, {}(Card))`", name.text);
            self.error(
                ErrorCode::WrongType,
                name.span,
                format!("`{}` is a relation, but an operation is needed here", name.text),
                help,
            );
            return None;
        }
        if self.schema.functions.find(&name.text).is_some() {
            let help = format!("a function only gives a value: use it in one, as in `let Result = {}(…)`", name.text);
            self.error(
                ErrorCode::WrongType,
                name.span,
                format!("`{}` is a function, but an operation is needed here", name.text),
                help,
            );
            return None;
        }
        self.look_up(&self.schema.operations, name, "operation", "`define operation` declares one")
    }

    pub(super) fn shape<'p>(&mut self, pattern: &'p ast::Expr) -> Option<Shape<'p>> {
        let (mut rest, mut cause, mut wheres) = (pattern, None, Vec::new());
        let (name, arguments) = loop {
            match &rest.kind {
                Ast::Binary(ast::Binary::Where, inner, condition) => {
                    wheres.insert(0, &**condition);
                    rest = inner;
                }
                Ast::By(inner, by) => (rest, cause) = (inner, Some(*by)),
                Ast::Call(name, arguments) => break (name, arguments),
                _ => {
                    let signature = |name: Name| {
                        Some(Schema::signature(
                            &name.text,
                            &self.schema.operations[self.schema.operations.find(&name.text)?],
                        ))
                    };
                    let example =
                        rest.as_name().and_then(signature).unwrap_or_else(|| "Play(_, Card.Type is Arm)".to_owned());
                    self.error(
                        ErrorCode::WrongType,
                        rest.span,
                        "a pattern is needed here",
                        format!("write an operation with its arguments, as in `{example}`"),
                    );
                    return None;
                }
            }
        };
        let operation = self.operation(name)?;
        let placed = self.place_arguments(name, operation, arguments, rest.span);
        placed.iter().flatten().for_each(|&(position, argument)| self.check_label(operation, position, argument));
        let misplaced = if placed.is_some() { &[][..] } else { arguments };
        Some(Shape { operation, cause, arguments: placed.unwrap_or_default(), misplaced, wheres, span: pattern.span })
    }

    fn place_arguments<'p>(
        &mut self,
        name: &Name,
        operation: OperationId,
        arguments: &'p [ast::Expr],
        span: Span,
    ) -> Option<Vec<(usize, &'p ast::Expr)>> {
        let parameters = &self.schema.operations[operation];
        let signature = Schema::signature(&name.text, parameters);
        let omits_reason = (matches!(operation, OperationId::PICK | OperationId::FIND)
            || Some(operation) == self.schema.use_operation)
            && arguments.len() == parameter::REASON;
        let in_order = arguments.len() == parameters.len() || omits_reason;
        let mut placed = Vec::new();
        for (position, argument) in arguments.iter().enumerate() {
            let position_of = |wanted: &str| parameters.iter().position(|parameter| parameter.name == wanted);
            let is_plain_path = matches!(argument.kind, Ast::Member(..)) && !self.is_boolean_member(argument);
            let named =
                argument.parts().iter().find_map(|part| position_of(&part.as_name()?.text)).filter(|_| !is_plain_path);
            match (&argument.kind, named) {
                (Ast::As(value, label), _) => {
                    let Some(position) = position_of(&label.text) else {
                        self.error(
                            ErrorCode::UnknownName,
                            label.span,
                            format!("`{}` has no parameter `{}`", name.text, label.text),
                            format!("it is `{signature}`"),
                        );
                        return None;
                    };
                    placed.push((position, &**value));
                }
                _ if in_order => placed.push((position, argument)),
                (_, Some(position)) if arguments.len() < parameters.len() => placed.push((position, argument)),
                _ => {
                    let message = format!(
                        "`{}` takes {}, not {}",
                        name.text,
                        count(parameters.len(), "argument"),
                        arguments.len()
                    );
                    let last = &parameters[parameters.len().min(2) - 1].name;
                    let help = format!(
                        "it is `{signature}`; write one for each, or let each name its parameter, as in `… as {last}`"
                    );
                    self.error(ErrorCode::WrongArguments, span, message, help);
                    return None;
                }
            }
        }
        Some(placed)
    }

    fn is_boolean_member(&self, value: &ast::Expr) -> bool {
        let Ast::Member(_, name) = &value.kind else { return false };
        self.schema.properties.values().any(|property| property.name == name.text && property.ty == Type::BOOLEAN)
    }

    /// Checks a pattern with its arguments from `first` on, and then `guards`, which see its names.
    ///
    /// `Pick` takes values of several sorts, so its pattern is read as being about the first sort that makes sense.
    pub(super) fn pattern_with<T>(
        &mut self,
        shape: &Shape,
        first: Register,
        guards: impl Fn(&mut Self) -> T,
    ) -> (Pattern, T) {
        let attempt = |checker: &mut Self, sort: Sort| (checker.pattern(shape, first, sort), guards(checker));
        if shape.operation != OperationId::PICK {
            return attempt(self, Sort::Any);
        }
        let picked =
            shape.arguments.iter().find(|(position, _)| *position == parameter::CARD).map(|(_, argument)| *argument);
        let noun =
            picked.and_then(|picked| picked.split(ast::Binary::Where).map_or(picked, |(name, _)| name).as_name());
        let noun = noun.filter(|noun| !self.scope.has(&noun.text) && noun.text != "Item");
        let named = noun
            .and_then(|noun| if noun.text == "Opponent" { Some(Sort::Player) } else { self.sort_named(&noun.text) });
        let sets = self.schema.tag_sets.ids().filter(|set| set.is_declared()).map(|set| Sort::Tag(Some(set)));
        let mut sorts =
            [Sort::Item(None), Sort::Player, Sort::Number].into_iter().chain(sets).chain([Sort::Zone, Sort::Entry]);
        let fitting =
            named.is_none().then(|| sorts.find_map(|sort| self.speculate(|checker| Some(attempt(checker, sort)))));
        fitting.flatten().unwrap_or_else(|| attempt(self, named.unwrap_or(Sort::Item(None))))
    }

    /// That a `Pick` took what its pattern's names say it did, if anything reads them. Call this once all is checked.
    pub(super) fn picked_sort_test(&self, shape: &Shape, first: Register) -> Option<Expr> {
        let register = first.after(parameter::CARD);
        let mut names = self.scope.bindings.iter().filter(|binding| binding.variable == Variable::Register(register));
        let read = names.find(|binding| binding.read_at.is_some() && shape.operation == OperationId::PICK)?;
        Some(Expr::register(register, Type::ANY, shape.span).unary(Unary::IsOf(read.ty.sort), Type::BOOLEAN))
    }

    fn pattern(&mut self, shape: &Shape, first: Register, picked: Sort) -> Pattern {
        let mut parameters = self.schema.operations[shape.operation].clone();
        if shape.operation == OperationId::PICK {
            parameters[parameter::CARD].sort = picked;
        }
        let subject =
            |position: usize, span: Span| Expr::register(first.after(position), parameters[position].sort.one(), span);
        let mut pattern = Pattern::default();
        let mut arguments = shape.arguments.clone();
        arguments.retain(|(_, argument)| !matches!(argument.kind, Ast::Anything));
        if self.scope.in_history {
            arguments.retain(|&(position, argument)| {
                let present = self.present_value(argument, parameters[position].sort);
                let is_present = present.is_some();
                pattern.present_values.extend(present.map(|value| (subject(position, argument.span), value)));
                !is_present
            });
        }
        let outer = self.scope.bindings.len();
        self.scope.add_parameters(&parameters, first, shape.span);
        for argument in shape.misplaced {
            let head = argument.split(ast::Binary::Where).map_or(argument, |(head, _)| head);
            head.as_name().iter().for_each(|name| self.bind_broken(name));
            pattern.values.push(Expr::broken(argument.span));
        }

        // Names first, so that a condition may use one that is written after it.
        let mut tests = Vec::new();
        for (position, argument) in arguments {
            let (head, condition) =
                argument.split(ast::Binary::Where).map_or((argument, None), |(head, rest)| (head, Some(rest)));
            let is_named = head.as_name().is_some_and(|name| {
                self.name_argument(
                    &name,
                    &parameters[position],
                    subject(position, head.span),
                    condition.is_some(),
                    &mut pattern,
                )
            });
            if !is_named {
                tests.push((position, head));
            } else if head.as_name().is_some_and(|name| name.text != parameters[position].name) {
                self.uncover_outer_name(&parameters[position].name, outer);
            }
            tests.extend(condition.map(|condition| (usize::MAX, condition)));
        }
        for (position, test) in tests {
            match parameters.get(position) {
                Some(own) if own.set_of().is_some() && matches!(test.kind, Ast::List(_)) => {
                    let help = format!("test what it holds, as in `{}.Contains(…)`", own.name);
                    pattern.conditions.push(self.error(
                        ErrorCode::Unsupported,
                        test.span,
                        "a pattern cannot name a whole set",
                        help,
                    ));
                }
                Some(own) if own.set_of().is_none() => {
                    self.argument(test, subject(position, test.span), first, &mut pattern)
                }
                _ => pattern.conditions.push(self.condition(test)),
            }
        }
        pattern.wheres = shape.wheres.iter().map(|condition| self.condition(condition)).collect();
        if self.scope.in_history {
            pattern.values.splice(..0, self.picked_sort_test(shape, first));
        }
        pattern
    }

    /// Once an argument has a name of its own, its parameter's name goes back to what it means outside the pattern, if
    /// it means anything there. The pattern's bindings start at `outer`.
    fn uncover_outer_name(&mut self, name: &str, outer: usize) {
        let (outside, inside) = self.scope.bindings.split_at(outer);
        let is_hidden = outside.iter().any(|binding| binding.name == name) && self.schema.format > SaveFormat::One;
        if let Some(parameter) = inside.iter().position(|binding| binding.name == name).filter(|_| is_hidden) {
            self.scope.bindings.remove(outer + parameter);
        }
    }

    /// In history, a plain value that means something outside the pattern.
    fn present_value(&mut self, argument: &ast::Expr, sort: Sort) -> Option<Expr> {
        let is_path = matches!(argument.kind, Ast::Name(_) | Ast::Member(..) | Ast::Method(..) | Ast::This);
        let free_names = self.scope.free.as_ref().map(Vec::len);
        let read = |checker: &mut Self| {
            let value = checker.value(argument, Some(sort.one()));
            let frees_nothing = checker.scope.free.as_ref().map(Vec::len) == free_names;
            let fits = value.ty.sort.common(sort).is_some() && value.ty != Type::BOOLEAN;
            (fits && frees_nothing && value.as_constant().is_none()).then_some(value)
        };
        is_path.then(|| self.speculate(read))?
    }

    /// Lets `name` stand for an argument, unless it already means a value.
    fn name_argument(
        &mut self,
        name: &Name,
        parameter: &Parameter,
        subject: Expr,
        has_where: bool,
        pattern: &mut Pattern,
    ) -> bool {
        if name.text == parameter.name {
            if self
                .scope
                .find(&name.text)
                .is_some_and(|at| matches!(self.scope.bindings[at].origin, Origin::HidingParameter(_)))
            {
                self.name(name, None);
            }
            return true;
        }
        let shadows = has_where && self.scope.in_history;
        let is_reserved = name.text == "Owner";
        if !shadows && (is_reserved || self.known_name(name, Some(subject.ty)).is_some()) {
            let Schema { options, zone_kinds, states, .. } = self.schema;
            let declared = options.find(&name.text).map(|option| options.span(option)).or(match subject.ty.sort {
                Sort::Zone => zone_kinds.find(&name.text).map(|kind| zone_kinds.span(kind)),
                Sort::State => states.find(&name.text).map(|state| states.span(state)),
                _ => None,
            });
            if let Some(declared) = declared.filter(|_| self.scope.find(&name.text).is_none()) {
                self.declared_arguments.push((name.clone(), declared));
            }
            return false;
        }
        let ExprKind::Variable(variable) = subject.kind else { return false };
        let noun = self.sort_named(&name.text).or((name.text == "Opponent").then_some(Sort::Player));
        let ty = noun.filter(|noun| noun.common(subject.ty.sort).is_some()).map_or(subject.ty, Sort::one);
        self.scope.add(&name.text, name.span, variable, ty, Origin::NewName);
        if self.sort_named(&name.text) == Some(ty.sort) {
            // A kind says something by itself, so it needs no other use.
            self.name(name, None);
            if ty != subject.ty && ty != Type::ITEM {
                pattern.values.push(subject.unary(Unary::IsOf(ty.sort), Type::BOOLEAN));
            }
        }
        true
    }

    /// Files an argument as a plain value or as a condition.
    fn argument(&mut self, argument: &ast::Expr, subject: Expr, first: Register, pattern: &mut Pattern) {
        if let Some(test) = self.names_card(&subject, argument) {
            return pattern.values.push(test);
        }
        let value = self.value(argument, Some(subject.ty));
        let own_registers = ((1 << crate::limits::PARAMETERS) - 1) << first.0;
        if value.ty == Type::BOOLEAN && (subject.ty != Type::BOOLEAN || value.registers() & own_registers != 0) {
            pattern.conditions.push(value);
        } else {
            pattern.values.push(self.matches_value(subject, value));
        }
    }

    /// The test that a plain value makes. A zone or list stands for anything in it.
    pub(super) fn matches_value(&mut self, subject: Expr, value: Expr) -> Expr {
        let means_inside = self.is_compound_zone(&value) || (value.ty == Type::ZONE && subject.ty.is_item());
        if means_inside { self.membership_test(subject, value) } else { self.equals(subject, value) }
    }

    /// Reports the new names, from the binding at `from` on, that nothing used: each would match everything.
    pub(super) fn report_unused_names(&mut self, from: usize) {
        let unused = self.scope.bindings[from..]
            .iter()
            .filter(|binding| binding.origin == Origin::NewName && binding.read_at.is_none());
        for binding in unused.cloned().collect::<Vec<_>>() {
            let (schema, name) = (self.schema, &*binding.name);
            let candidates = self.candidates(Some(binding.ty));
            let help = if let Some(kind) = schema.zone_kinds.find(name).filter(|_| binding.ty == Type::ZONE) {
                self.zone_spelling(kind).into()
            } else if binding.ty.is_item() && self.tag_in(TagSetId::TYPES, name).is_some() {
                format!("did you mean `Card.Type is {name}`?").into()
            } else if binding.ty.is_item() && schema.cards.find(name).is_some() {
                format!("a card's name goes in quotes: `\"{name}\"`").into()
            } else if let Some(near) = closest(name, candidates) {
                Help::did_you_mean(near)
            } else {
                "write `_` to match anything on purpose".into()
            };
            if !self.excused.contains(name) {
                self.error(
                    ErrorCode::UnknownName,
                    binding.span,
                    format!("`{name}` is a new name that nothing uses, so it would match anything"),
                    help,
                );
            }
        }
    }
}
