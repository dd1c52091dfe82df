//! Operations whose last parameter is a list, so that a set is one move.
//!
//! A hand has too many subsets to list, so players are offered the operation's *opener*. That is the same move without
//! its set, and its body picks one that the rules allow. The set itself is a value that names its members for the
//! length of the move, so the rules, the triggers and history take it like any other argument.

use super::Checker;
use super::scope::Scope;
use crate::diagnostic::ErrorCode;
use crate::ids::*;
use crate::limits;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast;
use crate::value::Value;

/// About how much of functions' bodies is put into one search's test. Each call counts for some, to bound their depth.
const OPENED_PARTS: usize = 2_000;

/// The list that a name stands for, if it names the set of a move. Any other value is itself.
pub fn members_of(value: Expr) -> Expr {
    match value.ty {
        Type { sort: Sort::List(element), list: false } => value.unary(Unary::Members, element.sort().many()),
        _ => value,
    }
}

/// The test without its parts that read the set.
fn apart_from(set: Register, test: &Expr) -> Expr {
    Expr::all(test.conjuncts().iter().filter(|part| part.registers() & set.bit() == 0).cloned(), test.span)
}

fn replace(within: &mut Expr, is_wanted: &dyn Fn(&Expr) -> bool, by: &ExprKind) {
    if is_wanted(within) {
        within.kind = by.clone();
    } else {
        within.children_mut().into_iter().for_each(|child| replace(child, is_wanted, by));
    }
}

impl Checker<'_> {
    /// The argument that an effect gives for a set.
    pub(super) fn pack(&mut self, argument: &ast::Expr, element: Sort) -> Expr {
        let list = self.value(argument, Some(element.many()));
        let (list, into) = (self.one_or_many(list, element), self.scope.allocate(false));
        let ty = element.listed().filter(|_| !list.ty.is_broken()).map_or(Type::BROKEN, Sort::one);
        self.emit(Step::Pack { list, into }, argument.span);
        Expr { kind: ExprKind::Variable(into), ty, span: argument.span }
    }

    /// Gives the opener its body, and holds a player's set to the list that it is taken from.
    pub(super) fn opener(&mut self, operation: OperationId, written: &ast::Operation, scope: Scope) {
        let (Some(opener), Some(last)) = (self.schema.opener_of(operation), written.parameters.last()) else { return };
        self.code.set_takers.push(operation);
        if let Some(shortcut) = &written.shortcut {
            self.error(
                ErrorCode::Unsupported,
                shortcut.span,
                "an operation that takes a list cannot be a shortcut",
                "give it a body, which moves the list",
            );
        }
        let position = self.schema.operations[opener].len();
        let sort = self.schema.operations[operation][position].sort;
        let Some(source) = &last.among else { return };
        let (set, span) = (Register::argument(position), last.name.span);
        let members = members_of(Expr::register(set, sort.one(), span));
        let (among, _) = self.in_scope(scope, |checker| checker.expect(source, members.ty));
        let (element, ty) = (Register::FIRST_ELEMENT, members.ty);
        let itself = Expr::register(element, ty.element(), span);
        let may_repeat = among.as_unary(Unary::Contents).is_none();
        let is_unseen = self.may_be_unseen(&among, None, &Expr::register(Register(0), Type::PLAYER, span));
        let among = if may_repeat { among.search(Search::Distinct, element, itself, ty) } else { among };
        let is_kind = Expr::register(element, ty.element(), span).unary(Unary::IsOf(ty.sort), Type::BOOLEAN);
        let is_mixed = matches!(ty.sort, Sort::Item(Some(_))) && self.schema.kinds.len() > 1;
        let among = if is_mixed { among.search(Search::Where, element, is_kind, ty) } else { among };

        if is_unseen {
            let help = "take it from a zone that the player sees, or have them look first and pick in the body";
            self.warn(
                ErrorCode::HiddenInformation,
                source.span,
                "building this set would show the player cards that are hidden from them",
                help,
            );
        }
        // Nobody can name a card that lies face down.
        let is_down = |id: PropertyId| ExprKind::Stored(id, Box::new(Expr::register(element, ty.element(), span)));
        let is_up = self
            .schema
            .face_down
            .filter(|_| ty.element().is_item())
            .map(|id| Expr { kind: is_down(id), ty: Type::BOOLEAN, span }.negated());
        let among = is_up.into_iter().fold(among, |among, is_up| among.search(Search::Where, element, is_up, ty));

        let strays = members.clone().binary(Binary::Without, among.clone(), ty).unary(Unary::IsEmpty, Type::BOOLEAN);
        let faults = vec![members.unary(Unary::IsEmpty, Type::BOOLEAN), strays.negated()];
        let is_faulty = Expr { kind: ExprKind::Or(faults), ty: Type::BOOLEAN, span };
        let rule = self.built_in(BuiltIn::WrongArgument(position), operation, vec![is_faulty]);
        self.code.rules[rule].cause = Some(Cause::Choice);

        let count = |count: usize| Expr::constant(Value::from_count(count), Type::NUMBER, span);
        let pick = Pick {
            noun: last.name.text.clone(),
            player: Expr::register(Register(0), Type::PLAYER, span),
            count: count(limits::ITEMS),
            up_to: true,
            set: Some(SetDemand {
                fewest: count(1),
                condition: Expr::all([], span),
                slot: 0,
                taker: Some(operation),
                is_exact: false,
            }),
            at_random: false,
            by_place: false,
            is_target: false,
            selection: Selection { among, element, condition: None, reason: None, into: Variable::List(0) },
            manner: Manner { prompt: None, in_secret: false },
        };
        let set = Expr { kind: ExprKind::Variable(Variable::List(0)), ty, span };
        let steps = [Step::OpenCost, Step::Pick(Box::new(pick)), Step::CloseCost, Step::Choose { operation, set }];
        let steps = steps.into_iter().map(|step| (step, span)).collect();
        let body = self.code.bodies.push(Body { steps, lists: 1, has_cost: true, span, ..Body::default() });
        self.code.acts[opener] = Act::Body(body);
    }

    /// Once every rule is known, gives each opener the parts of them that need no set, and a test to prune its search by.
    pub(super) fn finish_openers(&mut self) {
        for &(operation, opener) in &self.schema.set_moves {
            let is_about =
                |rule: &&Rule| rule.operation == operation && rule.timing().is_none() && rule.built_in().is_none();
            let rules: Vec<Rule> = self.code.rules.values().filter(is_about).cloned().collect();
            let set = Register::argument(self.schema.operations[opener].len());
            rules.iter().for_each(|rule| self.lend_to_opener(rule, opener, set));
            let Act::Body(body) = self.code.acts[opener] else { continue };
            let (condition, is_exact) = self.pruning(operation, &rules, self.code.bodies[body].span);
            if let (Step::Pick(pick), _) = &mut self.code.bodies[body].steps[1]
                && let Some(set) = &mut pick.set
            {
                (set.condition, set.is_exact) = (condition, is_exact);
            }
        }
    }

    fn lend_to_opener(&mut self, rule: &Rule, opener: OperationId, set: Register) {
        let reads_set = |value: &Expr| value.registers() & set.bit() != 0;
        let parameter = &self.schema.operations[rule.operation][set.index()];
        let demand = rule.demand.as_ref().map(|demand| apart_from(set, demand));
        let is_lent = match rule.kind {
            RuleKind::Permission if matches!(self.code.acts[opener], Act::Own) => {
                let (name, element) = (&parameter.name, self.schema.sort_name(parameter.set_of().unwrap_or(Sort::Any)));
                let message = format!("players are permitted this, but nothing says what they pick its `{name}` from");
                self.error(
                    ErrorCode::Incomplete,
                    rule.span,
                    message,
                    format!("declare it as `{name} (list of {element} in Originator.Hand)`"),
                );
                false
            }
            RuleKind::Preference => {
                let help =
                    "say when it is able, as in `when Originator.Hand.Subsets(2).Contains(…) then … is necessary`";
                self.error(
                    ErrorCode::Unsupported,
                    rule.span,
                    "`if able` cannot be said of a move that takes a list",
                    help,
                );
                false
            }
            RuleKind::Permission | RuleKind::Exemption(_) => true,
            _ => !reads_set(&rule.about) && demand.as_ref().is_none_or(|demand| !demand.conjuncts().is_empty()),
        };
        if is_lent {
            let needs_set = |part: &TemplatePart| matches!(part, TemplatePart::Value(value) if reads_set(value));
            let because = rule.because.clone().filter(|text| !text.0.iter().any(needs_set));
            self.code.rules.push(Rule {
                operation: opener,
                about: apart_from(set, &rule.about),
                demand,
                because,
                ..rule.clone()
            });
        }
    }

    /// What the rules that always hold ask of a set, and whether that is all that any rule or cost asks.
    fn pruning(&self, operation: OperationId, rules: &[Rule], span: Span) -> (Expr, bool) {
        let code = &self.code;
        let exemptions = |rule: &Rule| {
            let lifts = |own: &&Rule| matches!(own.kind, RuleKind::Exemption(name) if rule.names.contains(&name));
            rules.iter().filter(lifts).filter(|own| own.cause != Some(Cause::Effect)).collect::<Vec<_>>()
        };
        let is_lasting = |rule: &Rule| {
            rule.home == Home::Game
                && !code.steps().any(|step| matches!(step, Step::RemoveRule(name) if rule.names.contains(name)))
        };
        let is_firm = |rule: &Rule| is_lasting(rule) && exemptions(rule).into_iter().all(is_lasting);
        let (permissions, limits): (Vec<&Rule>, Vec<&Rule>) = rules
            .iter()
            .filter(|rule| rule.cause != Some(Cause::Effect))
            .partition(|rule| rule.kind == RuleKind::Permission);
        let any = |tests: Vec<Expr>| Expr { kind: ExprKind::Or(tests), ty: Type::BOOLEAN, span };
        let is_met = |rule: &&Rule| {
            let is_about_others = (!rule.about.conjuncts().is_empty()).then(|| rule.about.clone().negated());
            let is_exempt = exemptions(rule).into_iter().map(|own| own.about.clone());
            any(is_about_others.into_iter().chain(rule.demand.clone()).chain(is_exempt).collect())
        };
        let is_permitted = permissions
            .iter()
            .all(|rule| rule.home == Home::Game)
            .then(|| any(permissions.iter().map(|rule| rule.about.clone()).collect()));
        let binding = limits.iter().filter(|rule| is_firm(rule) && !matches!(rule.kind, RuleKind::Exemption(_)));
        let mut condition = Expr::all(is_permitted.into_iter().chain(binding.map(is_met)), span);
        let picked = ExprKind::Variable(Variable::List(0));
        replace(
            &mut condition,
            &|part| part.as_unary(Unary::Members).is_some_and(|set| set.registers() & EVENT_REGISTERS == 0),
            &picked,
        );
        self.open_calls(&mut condition, &picked, &mut { OPENED_PARTS });
        let has_cost = matches!(code.acts[operation], Act::Body(body) if code.bodies[body].has_cost);
        (condition, !has_cost && rules.iter().all(is_firm))
    }

    /// Puts the bodies of the functions that test the set in their place, so that the search can see into them.
    fn open_calls(&self, test: &mut Expr, set: &ExprKind, room: &mut usize) {
        match &test.kind {
            ExprKind::Call(id, arguments) if matches!(&arguments[..], [only] if only.kind == *set) && *room > 0 => {
                let Function { body, is_recursive: false } = &self.code.functions[*id] else { return };
                *room = room.saturating_sub(body.parts().len() + OPENED_PARTS / limits::NESTING);
                *test = body.clone();
                replace(test, &|part| part.as_register() == Some(Register(0)), set);
                self.open_calls(test, set, room);
            }
            ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Unary(Unary::Not, _) => {
                test.children_mut().into_iter().for_each(|part| self.open_calls(part, set, room))
            }
            _ => {}
        }
    }
}
