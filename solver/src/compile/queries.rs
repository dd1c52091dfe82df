//! Routines that only read: formulas, the conditions of rules on cards, checks, transitions and the goals of relations.
//!
//! One that gives a list leaves it in [`OUTPUT`].

use cardlaw_lang::ids::*;
use cardlaw_lang::limits::{CLAUSE_NAMES, PARAMETERS};
use cardlaw_lang::program::*;

use super::builder::Compiler;
use super::listing::Offering;
use super::masks::Arguments;
use super::matching::Subjects;
use super::{LIVE, Library, Link, ListSlot, Op, Query, Routine, SOURCE, Slot};
use crate::state::{FIRST_LOCAL, FIRST_OWN_LIST};

pub const OUTPUT: ListSlot = ListSlot::at(0);

const ARGUMENTS: Arguments = [Slot(0), Slot(1), Slot(2), Slot(3), Slot(4), Slot(5)];

impl<'a> Compiler<'a> {
    /// For something that reads so many of the first registers, and no other name.
    fn given(library: Library<'a>, registers: usize, span: cardlaw_lang::source::Span) -> Compiler<'a> {
        let mut compiler = Compiler::new(library, registers, 1);
        (compiler.span, compiler.names.is_worded) = (span, false);
        compiler
    }

    /// For a part of a rule, which reads `this`, `Owner`, its card's wording and the names that an added rule keeps.
    fn for_rule(library: Library<'a>, rule: &Rule) -> Compiler<'a> {
        Compiler::at_home(library, rule.home, rule.span)
    }

    fn at_home(library: Library<'a>, home: Home, span: cardlaw_lang::source::Span) -> Compiler<'a> {
        let kept =
            if let Home::Added(addition) = home { &library.tables.code().additions[addition].keeps[..] } else { &[] };
        let (mut locals, mut lists) = (0, 0);
        for (_, name) in kept {
            match name {
                Variable::Local(at) => locals = locals.max(at + 1),
                Variable::List(at) => lists = lists.max(at + 1),
                Variable::Register(_) => {}
            }
        }
        let mut compiler = Compiler::new(library, FIRST_LOCAL + locals, FIRST_OWN_LIST + lists);
        compiler.span = span;
        compiler
    }

    fn output(&mut self) -> ListSlot {
        let list = self.list(OUTPUT.index());
        self.emit(Op::Clear { list });
        list
    }

    pub(super) fn giving(mut self, value: &Expr) -> Routine {
        if value.ty.list {
            let list = self.output();
            self.append(list, value);
        }
        let value = self.value(value);
        self.returning(value)
    }

    pub(super) fn giving_each<'e>(mut self, values: impl Iterator<Item = Option<&'e Expr>>) -> Routine {
        let results = values.map(|value| value.map_or(self.empty, |value| self.value(value))).collect();
        let empty = self.empty;
        Routine { results, ..self.returning(empty) }
    }

    /// Ends a routine that gives `passed`, unless it has jumped to `none`.
    fn giving_lanes(mut self, passed: Slot, none: super::Label) -> Routine {
        self.emit(Op::Return { value: passed });
        self.place(none);
        let zero = self.lanes(0);
        self.returning(zero)
    }
}

/// A value of the first registers alone.
pub(super) fn value(library: Library, registers: usize, value: &Expr) -> Routine {
    Compiler::given(library, registers, value.span).giving(value)
}

pub(super) fn shortcut(library: Library, arguments: &[Expr]) -> Routine {
    Compiler::given(library, PARAMETERS, Default::default()).giving_each((0..PARAMETERS).map(|at| arguments.get(at)))
}

/// The condition that keeps an added rule in force.
pub(super) fn duration(library: Library, addition: cardlaw_lang::ids::AdditionId, condition: &Expr) -> Routine {
    Compiler::at_home(library, Home::Added(addition), condition.span).giving(condition)
}

/// Its results are the arguments of a step in an operation's body, given that operation's own.
pub(super) fn step_arguments(library: Library, call: &Call) -> Routine {
    let mut compiler = Compiler::given(library, PARAMETERS, Default::default());
    compiler.names.registers[Register::ACTOR.index()] = ARGUMENTS[parameter::ORIGINATOR];
    compiler.giving_each((0..PARAMETERS).map(|at| call.arguments.get(at)))
}

/// Leaves the matches of one action.
pub(super) fn matches(library: Library, operation: OperationId, query: Query) -> Routine {
    let mut compiler = Compiler::given(library, SOURCE.index() + 1, library.tables.schema().operations.span(operation));
    let subjects = Subjects { source: SOURCE, ..compiler.one(Link { operation, arguments: ARGUMENTS }, 0) };
    compiler.match_rules(query, subjects);
    let empty = compiler.empty;
    compiler.returning(empty)
}

/// Gives one lane if the rule takes hold of the arguments, and none if not.
pub(super) fn rule(library: Library, rule: &Rule) -> Routine {
    let mut compiler = Compiler::for_rule(library, rule);
    let (one, none) = (compiler.lanes(1), compiler.label());
    let passed = compiler.sift_by(rule, one, None, none);
    compiler.giving_lanes(passed, none)
}

/// Two routines about a spread of an offered operation. The first gives the lanes that the rule takes hold of. The
/// second lists the cards that it could, and gives true if that may be any.
pub(super) fn spread_rule(library: Library, offered: OperationId, id: RuleId) -> [Routine; 2] {
    let (offering, rule) = (Offering::new(library.tables, offered), &library.tables.code().rules[id]);
    let (shape, position) = (&offering.shape, offering.position.unwrap_or_default());
    let level = shape.operations.iter().position(|&link| link == rule.operation).unwrap_or_default();
    let reads = library.tables.rules.keys[id].reads;

    let (mut sifting, sieve) =
        (Compiler::for_rule(library, rule), shape.sieve(ARGUMENTS, position, offering.by_id, level));
    let (arguments, none) = (sifting.arguments_at(shape, ARGUMENTS, level, reads & !sieve.varying()), sifting.label());
    let passed = sifting.with(Register(0), &arguments, |this| this.sift_by(rule, LIVE, Some(&sieve), none));

    let mut confining = Compiler::for_rule(library, rule);
    let unknown = shape.following(level, offering.unknown(library.tables, position));
    let (list, any) = (confining.output(), confining.label());
    if rule.kind == RuleKind::Permission {
        let arguments = confining.arguments_at(shape, ARGUMENTS, level, reads & !unknown);
        confining.with(Register(0), &arguments, |this| this.confine(rule, sieve.lane, unknown, list, any));
    }
    let [no, yes] = [false, true].map(|truth| confining.constant(truth));
    confining.emit(Op::Return { value: no });
    confining.place(any);
    [sifting.giving_lanes(passed, none), confining.returning(yes)]
}

/// Lists what a continuous effect applies to. With no `for`, that is `empty`, once.
pub(super) fn subjects(library: Library, rule: &Rule, effect: &Continuous) -> Routine {
    let mut compiler = Compiler::for_rule(library, rule);
    let (list, end, empty) = (compiler.output(), compiler.label(), compiler.empty);
    compiler.branch(&rule.about, false, end);
    match &effect.subjects {
        Some(subjects) => compiler.append(list, subjects),
        None => compiler.emit(Op::Push { list, value: empty }),
    }
    compiler.place(end);
    compiler.returning(empty)
}

/// Lists each binding of a check's names that meets its condition, as a row of the names, the keys, and `empty`.
pub(super) fn check(library: Library, rule: &Rule, check: &Check) -> Routine {
    fn bind(compiler: &mut Compiler, tests: &[&Expr], check: &Check, next: usize) {
        let Some(domain) = check.domains.get(next) else {
            let fails = compiler.label();
            tests.iter().for_each(|test| compiler.branch(test, false, fails));
            for at in 0..CLAUSE_NAMES {
                let key = at.checked_sub(next).and_then(|at| check.keys.get(at));
                let value = key.map_or(compiler.names.registers[at], |key| compiler.value(key));
                compiler.emit(Op::Push { list: OUTPUT, value });
            }
            return compiler.place(fails);
        };
        compiler.each_named(domain, Register::argument(next), &mut |this, _, _| bind(this, tests, check, next + 1));
    }
    // A test that says where a name's values come from holds for each of them.
    let is_settled = |test: &&Expr| {
        let domain_of = |name: &Expr| check.domains.get(name.as_register()?.index());
        match (test.as_binary(Binary::IsAmong), test.as_binary(Binary::IsWithin)) {
            (Some([name, list]), _) => domain_of(name) == Some(list),
            (_, Some([place, zone])) => {
                place.as_unary(Unary::Location).and_then(domain_of).and_then(|list| list.as_unary(Unary::Contents))
                    == Some(zone)
            }
            _ => false,
        }
    };
    let tests: Vec<&Expr> = rule.about.conjuncts().iter().filter(|test| !is_settled(test)).collect();
    let mut compiler = Compiler::for_rule(library, rule);
    compiler.output();
    bind(&mut compiler, &tests, check, 0);
    let empty = compiler.empty;
    compiler.returning(empty)
}

/// A join's results are the arguments that are known beforehand.
pub(super) fn goal(library: Library, clause: &Clause, goal: &Goal) -> Routine {
    let compiler = Compiler::given(library, CLAUSE_NAMES, clause.span);
    match goal {
        Goal::Join(_, terms) => compiler
            .giving_each(terms.iter().map(|term| if let Term::Known(value) = term { Some(value) } else { None })),
        Goal::Among(_, value) | Goal::Let(_, value) | Goal::Test(value) => compiler.giving(value),
        Goal::Every(_) => compiler.giving_each(std::iter::empty()),
    }
}
