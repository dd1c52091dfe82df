//! Types and compiles a value.

use super::Checker;
use crate::diagnostic::ErrorCode;
use crate::ids::*;
use crate::limits;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Ast, Name};
use crate::syntax::parse_expr;
use crate::value::{Arithmetic, Value};

/// The text, with its place, if that is all that `value` is.
pub fn as_text(value: &ast::Expr) -> Option<Name> {
    let Ast::Text(text) = &value.kind else { return None };
    Some(Name { text: text.clone(), span: value.span })
}

impl Checker<'_> {
    pub(super) fn condition(&mut self, condition: &ast::Expr) -> Expr {
        self.expect(condition, Type::BOOLEAN)
    }

    pub(super) fn expect(&mut self, value: &ast::Expr, ty: Type) -> Expr {
        let checked = self.value(value, Some(ty));
        self.coerce(checked, ty)
    }

    /// A list, or the contents of a zone.
    pub(super) fn list(&mut self, value: &ast::Expr) -> Expr {
        let checked = self.value(value, Some(Type::ZONE));
        self.as_list(checked)
    }

    pub(super) fn as_list(&mut self, value: Expr) -> Expr {
        if value.ty.is_nested() {
            let message = format!("`{}` is a list of lists, which has no place here", self.quote(value.span));
            return self.error(
                ErrorCode::WrongType,
                value.span,
                message,
                "take one of them with `Top` or `Highest(…)`, or go through them with `for`",
            );
        }
        self.as_any_list(value)
    }

    /// Like [`Checker::list`], but its elements may be lists.
    pub(super) fn any_list(&mut self, value: &ast::Expr) -> Expr {
        let checked = self.value(value, Some(Type::ZONE));
        self.as_any_list(checked)
    }

    pub(super) fn as_any_list(&mut self, value: Expr) -> Expr {
        match value.ty {
            Type::ZONE => value.unary(Unary::Contents, Type::ITEMS),
            ty if ty.list || ty.is_broken() => value,
            ty => {
                let message =
                    format!("`{}` is {}, not a zone or a list", self.quote(value.span), self.schema.describe_type(ty));
                self.error(
                    ErrorCode::WrongType,
                    value.span,
                    message,
                    "name where to look, as in `Owner.Hand`; a total is written `Owner.Hand.Sum(Card.Rank)`",
                )
            }
        }
    }

    pub(super) fn coerce(&mut self, value: Expr, ty: Type) -> Expr {
        match (value.ty, ty) {
            (Type::NUMBER, Type::DECIMAL) => value.unary(Unary::ToDecimal, ty),
            (Type::ZONE, Type { sort: Sort::Item(_), list: true }) => self.as_list(value),
            (Type::ANY, Type { list: true, .. }) if value.as_constant().is_some() => {
                Expr { kind: ExprKind::List(Vec::new()), ty, span: value.span }
            }
            (found, _) if found.common(ty).is_some() => value,
            _ => self.mismatch(&value, ty),
        }
    }

    pub(super) fn mismatch(&mut self, value: &Expr, wanted: Type) -> Expr {
        let text = self.quote(value.span);
        let (found, expected) = (self.schema.describe_type(value.ty), self.schema.describe_type(wanted));
        let help = match (value.ty, wanted) {
            (Type::DECIMAL, Type::NUMBER) => format!("round it down with `({text}).Floor`"),
            (Type::ZONE | Type { list: true, .. }, Type::NUMBER) => format!("to count it, write `({text}).Count`"),
            (Type::NUMBER, Type::BOOLEAN) => format!("compare it with something: `{text} > 0`"),
            (Type::TEXT, Type { sort: Sort::Tag(_) | Sort::State, .. }) => "write it without the quotes".to_owned(),
            (Type::PLAYER, Type::ZONE) => format!("name one of that player's zones, as in `{text}.Hand`"),
            (Type { list: false, sort }, Type { list: true, sort: element }) if sort.common(element).is_some() => {
                format!("make it a list of one: `[{text}]`")
            }
            (Type::ZONE | Type { list: true, .. }, Type { list: false, sort }) if sort != Sort::Boolean => {
                format!("take one with `{text}.Top`, or go through them with `for`")
            }
            (_, Type::BOOLEAN) => "write a test, with `is`, `is in`, `<` or `>`".to_owned(),
            _ => format!("write {expected} in its place"),
        };
        self.error(
            ErrorCode::WrongType,
            value.span,
            format!("`{text}` is {found}, but {expected} is needed here"),
            help,
        )
    }

    /// `hint` says how to read a bare name or a text. The result may still have another type.
    pub(super) fn value(&mut self, value: &ast::Expr, hint: Option<Type>) -> Expr {
        if self.scope.depth == limits::EXPRESSION_DEPTH {
            let message = format!("values are nested more than {} deep here", limits::EXPRESSION_DEPTH);
            return self.error(
                ErrorCode::OverLimit,
                Span { end: value.span.start + 1, ..value.span },
                message,
                "name the parts with `let`",
            );
        }
        self.scope.depth += 1;
        let checked = self.unbounded_value(value, hint).at(value.span);
        self.scope.depth -= 1;
        let is_literal = matches!(value.kind, Ast::Number(_))
            || matches!((&value.kind, checked.ty.sort), (Ast::Name(_), Sort::Tag(_)));
        let checked = if is_literal { self.rewordable(checked) } else { checked };
        self.for_any_copy(checked)
    }

    /// What an assignment changes. It is no test, so a card with copies is its first copy even in `"Pup".IsReady`.
    pub(super) fn place(&mut self, target: &ast::Expr) -> Expr {
        match &target.kind {
            Ast::Member(subject, name) => self.member(subject, name).at(target.span),
            _ => self.value(target, None),
        }
    }

    /// A short form such as `Card.Above` repeats its subject, so a chain of them grows exponentially. This counts the
    /// parts of so many copies of a value, if it has far more than the source at `span` could spell out.
    pub(super) fn charge_copies(&mut self, value: Expr, copies: usize, span: Span) -> Expr {
        let written = 2 * span.range().len() + 50;
        let excess = value.parts().len().saturating_sub(written);
        self.repeated_parts = self.repeated_parts.saturating_add(excess.saturating_mul(copies));
        if excess == 0 || self.repeated_parts <= limits::REPEATED_PARTS {
            return value;
        }
        let message = format!("written out, the game's values repeat more than {} parts", limits::REPEATED_PARTS);
        self.error(
            ErrorCode::OverLimit,
            span,
            message,
            "name a part of this with `let`, or make it a computed property",
        )
    }

    fn unbounded_value(&mut self, value: &ast::Expr, hint: Option<Type>) -> Expr {
        let span = value.span;
        match &value.kind {
            Ast::Number(number) => Expr::constant(Value::from_number(*number), Type::NUMBER, span),
            Ast::Decimal(number) => Expr::constant(Value::from_number(*number), Type::DECIMAL, span),
            Ast::Boolean(truth) => Expr::constant(*truth, Type::BOOLEAN, span),
            Ast::Empty => Expr::constant(Value::EMPTY, Type::ANY, span),
            Ast::Text(text) => self.text(&Name { text: text.clone(), span }, hint),
            Ast::This => self.this(span),
            Ast::Done if self.scope.effect.is_some() => Expr::global(Global::Done, Type::BOOLEAN, span),
            Ast::Done => self.error(
                ErrorCode::Misplaced,
                span,
                "`done` asks about the last step of an effect",
                "use it after that step, as `if done`",
            ),
            Ast::Name(text) => self.name(&Name { text: text.clone(), span }, hint),
            Ast::List(elements) => self.list_of(elements, hint, span),
            Ast::Table(_) => self.error(
                ErrorCode::Syntax,
                span,
                "a table is read with `.At(…)`",
                "as in `[Ace = 11, Ten = 10, _ = 0].At(Card.Rank)`",
            ),
            Ast::Member(subject, name) => {
                let member = self.member(subject, name);
                self.charge_copies(member, 1, span)
            }
            Ast::Method(subject, name, arguments)
                if let (Ast::Table(rows), "At", [key]) = (&subject.kind, &*name.text, &arguments[..]) =>
            {
                self.look_up_in(rows, key, hint)
            }
            Ast::Method(subject, name, arguments) => {
                let result = self.method(subject, name, arguments, span);
                self.charge_copies(result, 1, span)
            }
            Ast::Call(name, arguments) if let ([tag], true) = (&arguments[..], self.is_zone_for_each(name)) => {
                let parent = self.expect(&name.clone().into(), Type::ZONE);
                self.zone_for(parent, name, tag)
            }
            Ast::Call(name, arguments) => self.related(name, arguments, span),
            Ast::Not(inner) => self.condition(inner).negated(),
            Ast::Negate(inner) => {
                let inner = self.value(inner, Some(Type::NUMBER));
                let negated =
                    self.arithmetic(Arithmetic::Subtract, Expr::constant(Value::ZERO, Type::NUMBER, span), inner);
                super::constant::fold(self.schema, &negated)
                    .map_or(negated.clone(), |folded| Expr::constant(folded, negated.ty, span))
            }
            Ast::Binary(ast::Binary::Arithmetic(operator @ (Arithmetic::Add | Arithmetic::Subtract)), left, right) => {
                self.sum(*operator, [left, right], hint)
            }
            Ast::Binary(operator, left, right) => self.binary(*operator, left, right, value),
            Ast::OfType(subject, name) => self.of_type(subject, name),
            Ast::If(parts) => {
                let (condition, yes) = (self.condition(&parts[0]), self.value(&parts[1], hint));
                let no = self.value(&parts[2], hint.or(Some(yes.ty)));
                let (sides, ty) = self.unify(vec![yes, no]);
                let parts: Result<[Expr; 3], _> =
                    std::iter::once(condition).chain(sides).collect::<Vec<_>>().try_into();
                let Ok(parts) = parts else { return Expr::broken(span) };
                self.charge_copies(Expr { kind: ExprKind::If(Box::new(parts)), ty, span }, 1, span)
            }
            Ast::Find(selection) => self.found(selection),
            Ast::Possible(pattern) => self.possible(pattern, span),
            Ast::Anything => self.error(
                ErrorCode::Misplaced,
                span,
                "`_` stands for any argument, and only in a pattern",
                "write the value that is meant",
            ),
            Ast::Everyone => self.error(
                ErrorCode::Syntax,
                span,
                "`*` needs a zone after it",
                "write `*.Hand` for every player's hand",
            ),
            Ast::As(..) | Ast::By(..) => self.error(
                ErrorCode::Misplaced,
                span,
                "`as` and `by` belong in a pattern",
                "as in `Play(this as Card) by choice`",
            ),
            Ast::ForEach(..) => self.error(
                ErrorCode::Misplaced,
                span,
                "`for each` belongs in a search",
                "as in `Hand.Sum(Other.Rank for each Other)`",
            ),
            Ast::Copy(..) => self.error(
                ErrorCode::Misplaced,
                span,
                "`#` tells copies apart only in a move",
                "a card's name here means any copy that fits",
            ),
        }
    }

    fn binary(&mut self, operator: ast::Binary, left: &ast::Expr, right: &ast::Expr, whole: &ast::Expr) -> Expr {
        match operator {
            ast::Binary::And | ast::Binary::Or => {
                let conditions: Vec<Expr> =
                    whole.chain(operator).into_iter().map(|part| self.condition(part)).collect();
                match operator {
                    ast::Binary::And => Expr::all(conditions, whole.span),
                    _ => Expr { kind: ExprKind::Or(conditions), ty: Type::BOOLEAN, span: whole.span },
                }
            }
            ast::Binary::Where => {
                let list = self.any_list(left);
                self.search(list, Search::Where, right)
            }
            ast::Binary::Is => self.equality(left, right),
            ast::Binary::IsIn => self.membership(left, right),
            ast::Binary::In => {
                let help = format!("write `{} is in {}`", self.quote(left.span), self.quote(right.span));
                self.error(ErrorCode::Syntax, whole.span, "a bare `in` is not a test", help)
            }
            ast::Binary::Range => self.range(left, right),
            ast::Binary::Random => self.roll(left, right, whole.span),
            ast::Binary::Order(order) => self.ordering(order, left, right),
            ast::Binary::Arithmetic(operator) => {
                let [left, right] = [left, right].map(|side| self.value(side, Some(Type::NUMBER)));
                self.arithmetic(operator, left, right)
            }
        }
    }

    pub(super) fn range(&mut self, low: &ast::Expr, high: &ast::Expr) -> Expr {
        let span = low.span.to(high.span);
        let [low, high] = [low, high].map(|bound| self.expect(bound, Type::NUMBER));
        low.binary(Binary::Range, high, Sort::Number.many()).at(span)
    }

    /// `random 1 to 6` is a step of its own, just before the sentence that reads it.
    fn roll(&mut self, low: &ast::Expr, high: &ast::Expr, span: Span) -> Expr {
        if self.scope.effect.is_none() || self.scope.elements > 0 || self.scope.in_history {
            let help = "roll first, as a sentence of an effect: `let Roll = random 1 to 6.`";
            return self.error(
                ErrorCode::Misplaced,
                span,
                "chance has no place in a rule, a formula or a search",
                help,
            );
        }
        if self.effect().in_cost {
            self.warn(
                ErrorCode::LikelyMistake,
                span,
                "nobody can tell beforehand whether a cost with a roll in it can be paid",
                "roll after the cost",
            );
        }
        let ([low, high], into) = (self.bounds(low, high), self.scope.allocate(false));
        let ty = low.ty;
        self.emit(Step::Roll { low, high, into, is_depth: false }, span);
        Expr { kind: ExprKind::Variable(into), ty, span }
    }

    /// Two whole numbers, or two decimals if either is one.
    pub(super) fn bounds(&mut self, low: &ast::Expr, high: &ast::Expr) -> [Expr; 2] {
        let bounds = [low, high].map(|bound| self.value(bound, Some(Type::NUMBER)));
        let ty = if bounds.iter().any(|bound| bound.ty == Type::DECIMAL) { Type::DECIMAL } else { Type::NUMBER };
        bounds.map(|bound| self.coerce(bound, ty))
    }

    pub(super) fn arithmetic(&mut self, operator: Arithmetic, left: Expr, right: Expr) -> Expr {
        let ty = if left.ty == Type::DECIMAL || right.ty == Type::DECIMAL { Type::DECIMAL } else { Type::NUMBER };
        let operator = match (operator, ty) {
            (Arithmetic::Multiply, Type::DECIMAL) => Arithmetic::MultiplyDecimals,
            (Arithmetic::Divide, Type::DECIMAL) => Arithmetic::DivideDecimals,
            _ => operator,
        };
        let [left, right] = [left, right].map(|side| self.coerce(side, ty));
        let ty = if left.ty.is_broken() || right.ty.is_broken() { Type::BROKEN } else { ty };
        left.binary(Binary::Arithmetic(operator), right, ty)
    }

    /// Brings values to one type.
    pub(super) fn unify(&mut self, values: Vec<Expr>) -> (Vec<Expr>, Type) {
        let widen = |so_far: Type, next: &Expr| match (so_far, next.ty) {
            (Type::ANY, next) => next,
            (Type::NUMBER, Type::DECIMAL) => Type::DECIMAL,
            (Type::ZONE, Type { sort: Sort::Item(_), list: true }) => Type::ITEMS,
            _ => so_far.common(next.ty).unwrap_or(so_far),
        };
        let ty = values.iter().fold(Type::ANY, widen);
        (values.into_iter().map(|value| self.coerce(value, ty)).collect(), ty)
    }

    fn list_of(&mut self, elements: &[ast::Expr], hint: Option<Type>, span: Span) -> Expr {
        let hint = hint.map(|hint| if hint == Type::ZONE { Type::ANY } else { hint.sort.one() });
        let elements = elements.iter().map(|element| self.value(element, hint)).collect();
        self.written_list(elements, span)
    }

    fn text(&mut self, text: &Name, hint: Option<Type>) -> Expr {
        match hint.map(|hint| hint.sort) {
            Some(Sort::Item(_)) => {
                self.card(text).map_or(Expr::broken(text.span), |card| self.first_copy(card, text.span))
            }
            Some(Sort::ZoneName) => self.name(text, hint),
            // Only a text typed after loading can be new, and it equals no other.
            _ => Expr::constant(self.schema.texts.find(&text.text).unwrap_or(TextId(u32::MAX)), Type::TEXT, text.span),
        }
    }

    pub(super) fn copies(&self, card: CardId, span: Span) -> Expr {
        Expr::global(Global::Copies(card), Sort::Item(Some(self.schema.cards[card].kind)).many(), span)
    }

    fn first_copy(&self, card: CardId, span: Span) -> Expr {
        let declared = &self.schema.cards[card];
        let ty = Sort::Item(Some(declared.kind)).one();
        if let Some(sample) = self.schema.sample(card) {
            self.copies(card, span).unary(Unary::Top, ty).binary(Binary::OrElse, Expr::constant(sample, ty, span), ty)
        } else if declared.has_copies() {
            self.copies(card, span).unary(Unary::Top, ty)
        } else {
            Expr::constant(declared.first, ty, span)
        }
    }

    /// Makes a test that names a card with several copies hold when any copy passes it.
    fn for_any_copy(&mut self, mut test: Expr) -> Expr {
        fn first_copy(within: &mut Expr) -> Option<&mut Expr> {
            let is_copies = |list: &Expr| matches!(list.kind, ExprKind::Global(Global::Copies(_)));
            if within.as_unary(Unary::Top).is_some_and(is_copies) {
                return Some(within);
            }
            within.children_mut().into_iter().filter(|child| child.ty != Type::BOOLEAN).find_map(first_copy)
        }
        if test.ty != Type::BOOLEAN || first_copy(&mut test).is_none() {
            return test;
        }
        let depth_of = |part: &&Expr| match part.kind {
            ExprKind::Search { element, .. } => element.index() - Register::FIRST_ELEMENT.index() + 1,
            _ => 0,
        };
        let depth = test.parts().iter().map(depth_of).fold(self.scope.elements, usize::max);
        let mut searches = Vec::new();
        while let Some(copy) = first_copy(&mut test) {
            let register = self.element_register(depth + searches.len(), copy.span);
            let replaced = std::mem::replace(copy, Expr::register(register, copy.ty, copy.span));
            searches.extend(replaced.as_unary(Unary::Top).map(|copies| (copies.clone(), register)));
        }
        let span = test.span;
        searches
            .into_iter()
            .fold(test, |test, (copies, register)| copies.search(Search::Any, register, test, Type::BOOLEAN).at(span))
    }

    fn related(&mut self, name: &Name, arguments: &[ast::Expr], span: Span) -> Expr {
        let schema = self.schema;
        let Some(relation) = schema.relations.find(&name.text) else {
            if schema.operations.find(&name.text).is_none() {
                let known = schema.relations.names().chain(schema.functions.names());
                return self.function_call(name, arguments, span).unwrap_or_else(|| {
                    self.unknown(
                        name,
                        "function or relation",
                        known,
                        "`define function` or `define relation` declares one",
                    )
                });
            }
            let help = match self.scope.effect {
                Some(_) => format!("run it first, as `let Result = {}.`, or define it as a function", self.quote(span)),
                None => {
                    "make it a rule with `is allowed` or `is not allowed`, or count it with `State.History.Count(…)`"
                        .to_owned()
                }
            };
            return self.error(
                ErrorCode::WrongType,
                span,
                format!("`{}` is an operation, which has no value", name.text),
                help,
            );
        };
        let parameters = &schema.relations[relation];
        if !self.has_arguments(name, parameters, arguments.len(), span) {
            return Expr::broken(span);
        }
        let mut argument = |(value, parameter): (&ast::Expr, &Parameter)| {
            (!matches!(value.kind, Ast::Anything)).then(|| self.expect(value, parameter.sort.one()))
        };
        Expr {
            kind: ExprKind::Related(relation, arguments.iter().zip(parameters).map(&mut argument).collect()),
            ty: Type::BOOLEAN,
            span,
        }
    }

    /// Reports a wrong number of arguments.
    pub(super) fn has_arguments(&mut self, name: &Name, parameters: &[Parameter], given: usize, span: Span) -> bool {
        if given != parameters.len() {
            let message =
                format!("`{}` takes {}, not {given}", name.text, crate::english::count(parameters.len(), "argument"));
            self.error(
                ErrorCode::WrongArguments,
                span,
                message,
                format!("it is `{}`", Schema::signature(&name.text, parameters)),
            );
        }
        given == parameters.len()
    }

    /// Splits a text at its `{values}`. `{{` and `}}` are plain braces.
    pub(super) fn template(&mut self, text: &Name) -> Template {
        let file = &self.sources.file(text.span.file).text;
        let quoted = self.sources.text(text.span);
        let quote_length =
            |quote: Option<char>| quote.filter(|quote| "\"“”".contains(*quote)).map_or(0, char::len_utf8);
        let mut at = text.span.start as usize + quote_length(quoted.chars().next());
        let end = (text.span.end as usize - quote_length(quoted.chars().last())).max(at);
        let (mut parts, mut plain) = (Vec::new(), String::new());
        while let Some(next) = file[at..end].chars().next() {
            let rest = &file[at..end];
            if ["{{", "}}", "\\\"", "\\\\"].iter().any(|escape| rest.starts_with(escape)) {
                plain.push_str(&rest[1..2]);
                at += 2;
            } else if next != '{' {
                plain.push(next);
                at += next.len_utf8();
            } else if let Some(close) = rest.find('}') {
                parts.push(TemplatePart::Text(std::mem::take(&mut plain)));
                let value = parse_expr(file, Span::new(text.span.file, at + 1..at + close), self.problems);
                parts.extend(value.map(|value| TemplatePart::Value(self.value(&value, None))));
                at += close + 1;
            } else {
                self.error(
                    ErrorCode::Syntax,
                    text.span,
                    "a `{` in this text is never closed",
                    "end the value with `}`, or write `{{` for a plain brace",
                );
                break;
            }
        }
        parts.push(TemplatePart::Text(plain));
        Template(parts)
    }
}
