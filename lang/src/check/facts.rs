//! Type implications, relation clauses and queries, each compiled to a Datalog clause.

use super::Checker;
use super::built_in::fits;
use super::rules::Context;
use super::scope::{OnCard, Origin, Scope};
use crate::diagnostic::ErrorCode;
use crate::ids::*;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Ast, Name, Sentence, SentenceKind as Kind};

/// The parts of `Subject.Type is Name`, and whether it says `is not`.
pub fn type_conclusion(conclusion: &ast::Expr) -> Option<(&ast::Expr, Name, bool)> {
    let (test, denied) = if let Ast::Not(test) = &conclusion.kind { (&**test, true) } else { (conclusion, false) };
    let (left, right) = test.split(ast::Binary::Is)?;
    let Ast::Member(subject, member) = &left.kind else { return None };
    (member.text == "Type").then_some((subject, right.as_name()?, denied))
}

impl Checker<'_> {
    pub(super) fn fact(&mut self, sentence: &Sentence, context: &Context) {
        match &sentence.kind {
            Kind::Clause { head, body } => self.clause(head, &[body], context, sentence.span),
            _ => self.conclude(sentence, &[], context, sentence.span),
        }
    }

    fn conclude(&mut self, sentence: &Sentence, conditions: &[&ast::Expr], context: &Context, whole: Span) {
        match &sentence.kind {
            Kind::If(condition) => {
                let conditions = [conditions, &[condition]].concat();
                sentence.children().iter().for_each(|inner| self.conclude(inner, &conditions, context, whole));
            }
            Kind::Bare(conclusions) => {
                for conclusion in conclusions.chain(ast::Binary::And) {
                    self.clause(conclusion, conditions, context, whole.to(sentence.span));
                }
            }
            Kind::Rules(_) | Kind::Trigger { .. } | Kind::Named(_) => {
                self.error(
                    ErrorCode::Misplaced,
                    whole,
                    "`if` states a fact, and cannot guard a rule",
                    "write `when` in its place",
                );
            }
            _ => self.misplaced(sentence, "among facts"),
        }
    }

    fn clause_scope(&self) -> Scope {
        let on_card = match self.scope.on_card {
            OnCard::Rule(card) | OnCard::Event(card) | OnCard::Fact(card) => OnCard::Fact(card),
            OnCard::No => OnCard::No,
        };
        Scope { free: Some(Vec::new()), ..Scope::on(on_card) }
    }

    fn clause(&mut self, head: &ast::Expr, conditions: &[&ast::Expr], context: &Context, span: Span) {
        let is_operation = matches!(&head.kind, Ast::Call(name, _) if self.schema.relations.find(&name.text).is_none() && self.schema.operations.find(&name.text).is_some());
        if is_operation {
            let help = "make it a rule with `is allowed` or `is not allowed`, or run it under `after PATTERN then`";
            self.error(ErrorCode::Incomplete, span, "this names an operation, but says nothing about it", help);
            return;
        }
        if matches!(context.home, Home::Added(_)) {
            self.error(
                ErrorCode::Misplaced,
                span,
                "a fact cannot be added during play",
                "state it at the top level, with a condition that an effect can make true",
            );
            return;
        }
        self.in_scope(self.clause_scope(), |checker| {
            let mut tests = Vec::new();
            let Some((predicate, head)) = checker.head(head, &mut tests) else { return };
            tests.extend(checker.guards(&context.guards));
            tests.extend(conditions.iter().map(|condition| checker.condition(condition)));
            checker.report_lone_names(&head);
            checker.add_clause(predicate, head, tests, span);
        });
    }

    fn head(&mut self, head: &ast::Expr, tests: &mut Vec<Expr>) -> Option<(Predicate, Vec<Register>)> {
        if let Some((subject, name, denied)) = type_conclusion(head) {
            let tag = self.expect(&name.into(), Sort::Tag(Some(TagSetId::TYPES)).one()).as_constant()?.tag()?;
            let item = Parameter::new("Card", Sort::Item(None));
            let predicate = if denied { Predicate::NotType(tag) } else { Predicate::Type(tag) };
            return Some((predicate, vec![self.head_argument(subject, &item, tests)?]));
        }
        let Ast::Call(name, arguments) = &head.kind else {
            let help = "a fact concludes `Card.Type is Name`, `Card.Type is not Name`, or a relation; a rule ends in `is allowed` or the like";
            self.error(ErrorCode::Syntax, head.span, "this is neither a rule nor a fact", help);
            return None;
        };
        let relation = self.look_up(&self.schema.relations, name, "relation", "`define relation` declares one")?;
        let parameters = &self.schema.relations[relation];
        self.has_arguments(name, parameters, arguments.len(), head.span).then_some(())?;
        let registers = arguments
            .iter()
            .zip(parameters)
            .map(|(argument, parameter)| self.head_argument(argument, parameter, tests));
        Some((Predicate::Relation(relation), registers.collect::<Option<_>>()?))
    }

    /// The register of a conclusion's argument. Anything but a name gets a nameless one, and a test to fill it.
    fn head_argument(
        &mut self,
        argument: &ast::Expr,
        parameter: &Parameter,
        tests: &mut Vec<Expr>,
    ) -> Option<Register> {
        let ty = parameter.sort.one();
        let name = argument.as_name();
        let subject = match name.filter(|name| self.scope.has(&name.text) || self.known_name(name, Some(ty)).is_none())
        {
            // In a fact about types, `Card` is whatever has the type.
            Some(name) if name.text == "Card" && !self.scope.has("Card") => self.free_name(&name, parameter.sort),
            Some(_) => self.expect(argument, ty),
            None if matches!(argument.kind, Ast::This) => self.expect(argument, ty),
            None => {
                let subject = self.free_name(&Name { text: "_".to_owned(), span: argument.span }, parameter.sort);
                if !matches!(argument.kind, Ast::Anything) {
                    tests.push(self.names_card(&subject, argument).unwrap_or_else(|| {
                        let value = self.expect(argument, ty);
                        subject.clone().test(Binary::Equals, value)
                    }));
                }
                subject
            }
        };
        let register = subject.as_register()?;
        self.scope.free.as_mut()?[register.index()].range = parameter.range.clone();
        tests.extend(fits(subject, parameter));
        Some(register)
    }

    /// A tag or state that is free and appears once is almost surely a misspelt one.
    pub(super) fn report_lone_names(&mut self, head: &[Register]) {
        for binding in self.scope.bindings.clone() {
            let is_lone = binding.origin == Origin::Free && binding.read_at.is_none() && binding.name != "_";
            let names_value = matches!(binding.ty.sort, Sort::Tag(_) | Sort::State | Sort::ZoneName)
                && self.sort_named(&binding.name).is_none();
            let is_short = binding.name.len() <= 2
                && head.iter().any(|register| binding.variable == Variable::Register(*register));
            if is_lone && names_value && !is_short {
                self.scope.bindings.retain(|other| other.name != binding.name);
                self.unknown_name(&Name { text: binding.name, span: binding.span }, Some(binding.ty));
            }
        }
    }

    fn add_clause(
        &mut self,
        predicate: Predicate,
        head: Vec<Register>,
        mut tests: Vec<Expr>,
        span: Span,
    ) -> Vec<Parameter> {
        let names = self.scope.free.take().unwrap_or_default();
        for (position, name) in names.iter().enumerate() {
            let subject = Expr::register(Register::argument(position), name.sort.one(), span);
            match self.scope.on_card {
                OnCard::Fact(card) if name.name == "this" => {
                    tests.push(subject.test(Binary::IsAmong, self.copies(card, span)))
                }
                _ => tests.extend(fits(subject, &Parameter { range: None, ..name.clone() })),
            }
        }
        let card = if let OnCard::Fact(card) = self.scope.on_card { Some(card) } else { None };
        self.code.logic.clauses.push(Clause {
            card,
            predicate,
            head,
            names: names.clone(),
            body: Expr::all(tests, span),
            plans: Vec::new(),
            span,
        });
        names
    }

    pub(super) fn question(&mut self, question: &ast::Expr) {
        self.scope = Scope { free: Some(Vec::new()), ..Scope::default() };
        let mut asked = self.value(question, None);
        if asked.ty.is_nested() {
            let help = "ask for one of them with `Top` or `At(…)`, or for a value of each with `Each(…)`";
            asked = self.error(ErrorCode::WrongType, question.span, "a query cannot answer with a list of lists", help);
        }
        if asked.ty != Type::BOOLEAN && !asked.ty.is_broken() {
            // A value is asked for as the one name that equals it, and a list as each of its elements.
            let value = self.free_name(&Name { text: "Value".to_owned(), span: question.span }, asked.ty.sort);
            asked = value.test(if asked.ty.list { Binary::IsAmong } else { Binary::Equals }, asked);
        }
        let head = (0..self.scope.free.as_ref().map_or(0, Vec::len)).map(Register::argument).collect();
        self.code.question =
            Some(Question { names: self.add_clause(Predicate::Answer, head, vec![asked], question.span) });
    }
}
