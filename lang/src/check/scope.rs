//! The names that a sentence can see, and where their values are kept.

use super::Checker;
use crate::diagnostic::ErrorCode;
use crate::ids::{CardId, Seat};
use crate::program::{Expr, Sort};
use crate::program::{Parameter, Register, Step, Type, Variable};
use crate::source::Span;
use crate::syntax::ast::Name;
use crate::value::Value;

#[derive(Clone, Debug)]
pub struct Binding {
    pub name: String,
    pub variable: Variable,
    pub ty: Type,
    pub origin: Origin,
    pub span: Span,
    pub read_at: Option<Span>,
    /// Whether it was read before any effect bound it again.
    pub read_as_matched: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Parameter,
    /// A parameter of an added rule that hides a name which the effect bound at this place.
    HidingParameter(Span),
    /// A name that a pattern gave to an argument.
    NewName,
    /// Bound by `picks`, `find`, `let` or `for`.
    Effect,
    Element,
    /// Ranges over its type, in a clause or a query.
    Free,
}

/// What `this` and `Owner` mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnCard {
    #[default]
    No,
    Rule(CardId),
    Event(CardId),
    Fact(CardId),
}

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub bindings: Vec<Binding>,
    pub on_card: OnCard,
    /// In a clause or a query, the names that turned out to be free.
    pub free: Option<Vec<Parameter>>,
    pub elements: usize,
    pub locals: usize,
    pub lists: usize,
    pub depth: usize,
    /// Inside the pattern of a count of history, or of an `is possible`.
    pub in_history: bool,
    /// Under `Effect:`, where `Owner` is the user of a card that nobody controls.
    pub in_option: bool,
    /// Each use of a seat that is empty when the fewest play.
    pub optional_seats: Vec<(Seat, Span)>,
    pub effect: Option<Effect>,
}

/// An effect being compiled.
#[derive(Clone, Debug, Default)]
pub struct Effect {
    pub steps: Vec<(Step, Span)>,
    /// How many of them come before its first sentence.
    pub opening: usize,
    /// How many `if`, `option` and loop blocks are open.
    pub branches: usize,
    /// The header of the outermost open loop.
    pub outer_loop: Option<Span>,
    pub may_return: bool,
    pub returns: Option<Type>,
    pub has_looked: bool,
    pub in_secret: bool,
    /// Whether it is the part of a continuous effect that lies in one layer.
    pub in_layer: bool,
    pub in_cost: bool,
    pub in_panel: bool,
    pub is_trigger: bool,
    pub is_replacement: bool,
    /// The name that differs between the matches that it runs once for, with its register.
    pub group: Option<(String, Register, Sort)>,
    /// The parameter that holds the card of the move that sets it off.
    pub moved: Option<Register>,
    /// A condition that is tested again before it starts.
    pub retest: Option<Expr>,
    /// What its entries on the stack are called.
    pub title: Value,
    /// The open loops, outermost first.
    pub loops: Vec<Loop>,
}

#[derive(Clone, Debug, Default)]
pub struct Loop {
    /// Its `leave loop` jumps.
    pub exits: Vec<usize>,
    pub at_once: bool,
}

impl Scope {
    pub fn on(on_card: OnCard) -> Scope {
        Scope { on_card, ..Scope::default() }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.bindings.iter().rposition(|binding| binding.name == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    pub fn add(&mut self, name: &str, span: Span, variable: Variable, ty: Type, origin: Origin) {
        self.bindings.push(Binding {
            name: name.to_owned(),
            variable,
            ty,
            origin,
            span,
            read_at: None,
            read_as_matched: false,
        });
    }

    pub fn allocate(&mut self, list: bool) -> Variable {
        if list { Variable::List(self.new_list()) } else { Variable::Local(self.new_local()) }
    }

    pub fn new_local(&mut self) -> usize {
        self.locals += 1;
        self.locals - 1
    }

    pub fn new_list(&mut self) -> usize {
        self.lists += 1;
        self.lists - 1
    }

    /// Names an operation's parameters, kept from `first` on.
    pub fn add_parameters(&mut self, parameters: &[Parameter], first: Register, span: Span) {
        for (position, parameter) in parameters.iter().enumerate() {
            let hidden = self.find(&parameter.name).map(|at| &self.bindings[at]);
            let hidden = hidden.filter(|hidden| hidden.origin == Origin::Effect && !self.in_history);
            let origin = hidden.map_or(Origin::Parameter, |hidden| Origin::HidingParameter(hidden.span));
            self.add(&parameter.name, span, Variable::Register(first.after(position)), parameter.sort.one(), origin);
        }
    }
}

impl Checker<'_> {
    /// Runs `work` with a register for the element of a list, known by any of `names`. Also says if a name was used.
    pub(super) fn with_element<T>(
        &mut self,
        names: &[String],
        ty: Type,
        span: Span,
        work: impl FnOnce(&mut Self, Register) -> T,
    ) -> (T, bool) {
        let register = self.element_register(self.scope.elements, span);
        for name in names {
            self.scope.add(name, span, Variable::Register(register), ty, Origin::Element);
        }
        self.scope.elements += 1;
        let result = work(self, register);
        self.scope.elements -= 1;
        let is_own =
            |binding: &Binding| binding.origin == Origin::Element && binding.variable == Variable::Register(register);
        let used = self.scope.bindings.iter().any(|binding| is_own(binding) && binding.read_at.is_some());
        self.scope.bindings.retain(|binding| !is_own(binding));
        (result, used)
    }

    pub(super) fn element_register(&mut self, depth: usize, span: Span) -> Register {
        let room = Register::FIRST_LET.index() - Register::FIRST_ELEMENT.index();
        if depth == room {
            let message = format!("more than {room} searches of lists stand inside one another here");
            self.error(ErrorCode::OverLimit, span, message, "move the inner ones into a computed property");
        }
        Register::FIRST_ELEMENT.after(depth.min(room - 1))
    }

    pub(super) fn refuse_reserved(&mut self, name: &Name) {
        if matches!(&*name.text, "ActivePlayer" | "DecidingPlayer" | "State" | "Input")
            || Seat::parse(&name.text).is_some()
        {
            self.error(
                ErrorCode::NameClash,
                name.span,
                format!("`{}` already has a meaning", name.text),
                "choose another name",
            );
        }
    }

    /// Binds `name` until the end of the effect. A name bound again keeps its cell if the types agree, so that it has
    /// the right value whichever branch ran.
    pub(super) fn bind(&mut self, name: &Name, ty: Type) -> Variable {
        self.refuse_reserved(name);
        let effect = self.scope.effect.as_ref();
        let (in_branch, outer_loop) = effect.map_or((false, None), |effect| (effect.branches > 0, effect.outer_loop));
        if let Some(old) = self.scope.find(&name.text).map(|at| &mut self.scope.bindings[at]) {
            let same_shape = ty.list == matches!(old.variable, Variable::List(_));
            if let Some(common) = old.ty.common(ty).filter(|_| same_shape) {
                old.ty = if in_branch || ty == Type::ANY { common } else { ty };
                (old.origin, old.span) = (Origin::Effect, name.span);
                return old.variable;
            }
            let read_in_loop = |header: Span| old.span < header && old.read_at.is_some_and(|read| read >= header);
            if outer_loop.is_some_and(read_in_loop) && !old.ty.is_broken() && !ty.is_broken() {
                let (was, now) = (self.schema.describe_type(old.ty), self.schema.describe_type(ty));
                let message = format!("this loop reads `{}` as {was}, and then makes it {now}", name.text);
                self.error(
                    ErrorCode::Unsupported,
                    name.span,
                    message,
                    "give it the same type before the loop, or use a second name",
                );
            }
        }
        let variable = self.scope.allocate(ty.list);
        self.scope.add(&name.text, name.span, variable, ty, Origin::Effect);
        variable
    }
}
