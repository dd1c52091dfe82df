//! What a bare name means. The expected type picks among the name spaces.

use super::Checker;
use super::lists::holds_several;
use super::scope::{OnCard, Origin};
use crate::diagnostic::ErrorCode;
use crate::english::{Help, closest};
use crate::ids::*;
use crate::limits;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::Name;

pub const BUILT_IN_NAMES: [&str; 4] = ["ActivePlayer", "DecidingPlayer", "Players", "Owner"];

impl Checker<'_> {
    pub(super) fn name(&mut self, name: &Name, hint: Option<Type>) -> Expr {
        if let Some(known) = self.known_name(name, hint) {
            return known;
        }
        if matches!(&*name.text, "True" | "False" | "TRUE" | "FALSE") && self.scope.free.is_none() {
            let help = Help::keyword_case(&name.text.to_lowercase());
            return self.error(ErrorCode::WrongCase, name.span, format!("`{}` is in the wrong case", name.text), help);
        }
        if self.scope.free.is_some() && !self.is_slip(name, hint) {
            let sort = self.sort_named(&name.text).or(hint.map(|hint| hint.sort)).filter(|sort| *sort != Sort::Any);
            return self.free_name(name, sort.unwrap_or(Sort::Item(None)));
        }
        self.unasked_meaning(name, hint).unwrap_or_else(|| self.unknown_name(name, hint))
    }

    /// What a name means that is nothing of the type that is expected: a shared zone, or all of a tag's values.
    fn unasked_meaning(&self, name: &Name, hint: Option<Type>) -> Option<Expr> {
        let may_be_several = hint.is_none_or(|hint| hint.list || matches!(hint.sort, Sort::Zone | Sort::Item(_)));
        let every = match self.sort_named(&name.text) {
            Some(sort @ Sort::Tag(Some(_))) if hint.is_some_and(holds_several) => {
                Some(Expr::global(Global::Every, sort.many(), name.span))
            }
            _ => None,
        };
        let zone = self.declared_value(name, Sort::Zone).filter(|_| may_be_several || hint == Some(Type::NUMBER));
        zone.or(every)
    }

    pub(super) fn known_name(&mut self, name: &Name, hint: Option<Type>) -> Option<Expr> {
        let expected = hint.and_then(|hint| self.declared_value(name, hint.sort));
        let fits = |ty: Type| hint.is_some_and(|hint| hint.sort.common(ty.sort).is_some());
        if let Some(at) =
            self.scope.find(&name.text).filter(|&at| expected.is_none() || fits(self.scope.bindings[at].ty))
        {
            return Some(self.read(at, name.span));
        }
        if let Some((set, tag)) = self.combined(&name.text) {
            return Some(Expr::constant(tag, Sort::Tag(Some(set)).one(), name.span));
        }
        let span = name.span;
        let option = self.schema.options.find(&name.text).map(|option| self.schema.options[option]);
        match &*name.text {
            _ if expected.is_some() && !option.is_some_and(|(ty, _)| fits(ty)) => expected,
            "ActivePlayer" => Some(Expr::global(Global::ActivePlayer, Type::PLAYER, span)),
            "DecidingPlayer" => Some(Expr::global(Global::DecidingPlayer, Type::PLAYER, span)),
            "Players" => Some(Expr::global(Global::Players, Sort::Player.many(), span)),
            "Owner" if self.scope.on_card != OnCard::No => Some(self.owner(span)),
            _ => option
                .map(|(ty, value)| Expr::constant(value, ty, span))
                .or_else(|| self.seat(name))
                .or_else(|| hint.is_none_or(|hint| hint.sort == Sort::Any).then(|| self.any_declared_value(name))?),
        }
    }

    /// What `Rank` stands for under `Card for each Rank:`.
    pub(super) fn combined(&self, name: &str) -> Option<(TagSetId, TagId)> {
        self.combination.iter().copied().find(|(set, _)| self.schema.tag_sets.name(*set) == name)
    }

    fn read(&mut self, at: usize, span: Span) -> Expr {
        let binding = &mut self.scope.bindings[at];
        binding.read_at = Some(span);
        binding.read_as_matched |= binding.origin != Origin::Effect;
        let (name, variable, ty) = (binding.name.clone(), binding.variable, binding.ty);
        if let Origin::HidingParameter(bound_at) = binding.origin {
            let line = self.sources.line(bound_at);
            let message = format!(
                "here `{name}` is the added rule's own parameter, which hides the `{name}` bound on line {line}"
            );
            let help = format!("give the one on line {line} another name, such as `Chosen`, and use that here");
            self.error(ErrorCode::NameClash, span, message, help);
        }
        super::set_moves::members_of(Expr { kind: ExprKind::Variable(variable), ty, span })
    }

    fn seat(&mut self, name: &Name) -> Option<Expr> {
        let (seat, most) = (Seat::parse(&name.text)?, self.schema.most_players);
        Some(if seat.index() >= most {
            self.error(
                ErrorCode::UnknownName,
                name.span,
                format!("this game has no seat `{seat}`"),
                format!("its last seat is `P{most}`"),
            )
        } else if seat.index() < self.schema.fewest_players {
            Expr::constant(seat, Type::PLAYER, name.span)
        } else {
            self.scope.optional_seats.push((seat, name.span));
            Expr::global(Global::Seat(seat), Type::PLAYER, name.span)
        })
    }

    /// The tag, state, group or shared zone of this name, if that is what `sort` asks for.
    fn declared_value(&self, name: &Name, sort: Sort) -> Option<Expr> {
        let (schema, span) = (self.schema, name.span);
        match sort {
            Sort::Tag(set) => {
                let tag = schema.tags.find(&name.text)?;
                let mut sets = schema.tag_sets.ids().filter(|&set| schema.tag_sets[set].contains(&tag));
                let set = match set {
                    Some(wanted) => Some(sets.find(|&set| set == wanted)?),
                    None => sets.next().filter(|_| sets.next().is_none()),
                };
                Some(Expr::constant(tag, Sort::Tag(set).one(), span))
            }
            Sort::State => {
                let state = |state: StateId| Expr::constant(state, Type::STATE, span);
                schema.states.find(&name.text).map(state).or_else(|| {
                    let states = schema.groups[schema.groups.find(&name.text)?].iter().copied().map(state).collect();
                    Some(Expr { kind: ExprKind::List(states), ty: Sort::State.many(), span })
                })
            }
            Sort::Zone => {
                let kind = schema.zone_kinds.find(&name.text).filter(|&kind| !schema.zone_kinds[kind].per_player)?;
                Some(Expr::constant(schema.zone(kind, None), Type::ZONE, span))
            }
            Sort::ZoneName => {
                let kind = schema.zone_kinds.find(&name.text).or((name.text == "Deck").then_some(ZoneKindId::INPUT))?;
                Some(Expr::constant(schema.zones[schema.zone(kind, None)].name, sort.one(), span))
            }
            _ => None,
        }
    }

    fn any_declared_value(&mut self, name: &Name) -> Option<Expr> {
        let sorts = [Sort::Tag(None), Sort::State, Sort::Zone];
        let mut meanings: Vec<Expr> = sorts.into_iter().filter_map(|sort| self.declared_value(name, sort)).collect();
        if let [first, second, ..] = &meanings[..] {
            let [first, second] = [first, second].map(|meaning| self.schema.describe_type(meaning.ty));
            let help = "nothing here says which is meant; write a zone in full, as `State.General.Name`";
            return Some(self.error(
                ErrorCode::Ambiguous,
                name.span,
                format!("`{}` is both {first} and {second}", name.text),
                help,
            ));
        }
        meanings.pop()
    }

    /// The sort that a name stands for when it is used as a noun: `Card`, `Player`, `Suit`.
    pub(super) fn sort_named(&self, name: &str) -> Option<Sort> {
        let kind = self.schema.kinds.find(name).map(|kind| Sort::Item(Some(kind)));
        let set = self.schema.tag_sets.find(name).filter(|set| set.is_declared()).map(|set| Sort::Tag(Some(set)));
        kind.or(set).or(match name {
            "Number" => Some(Sort::Number),
            "Decimal" => Some(Sort::Decimal),
            "Text" => Some(Sort::Text),
            "Boolean" => Some(Sort::Boolean),
            "Tag" => Some(Sort::Tag(None)),
            "Player" => Some(Sort::Player),
            "Item" => Some(Sort::Item(None)),
            "CardGroup" | "Zone" => Some(Sort::Zone),
            "State" => Some(Sort::State),
            "Entry" if self.schema.stack.is_some() => Some(Sort::Entry),
            _ => None,
        })
    }

    pub(super) fn this(&mut self, span: Span) -> Expr {
        let kind_of =
            |text: CardId| Sort::Item(self.schema.printed_card(text).map(|card| self.schema.cards[card].kind));
        match self.scope.on_card {
            OnCard::No => self.error(
                ErrorCode::Misplaced,
                span,
                "`this` means a card, but this sentence is on none",
                "move it under a card's `Rules:`",
            ),
            _ if let Some(at) = self.scope.find("this") => self.read(at, span),
            OnCard::Rule(card) | OnCard::Event(card) => Expr::register(Register::THIS, kind_of(card).one(), span),
            OnCard::Fact(card) => self.free_name(&Name { text: "this".to_owned(), span }, kind_of(card)),
        }
    }

    fn owner(&mut self, span: Span) -> Expr {
        match self.scope.on_card {
            OnCard::Fact(_) => {
                let this = self.this(span);
                self.controller(this)
            }
            _ if self.scope.in_option && self.scope.effect.is_none() => {
                let [owner, user] =
                    [Register::OWNER, Register(0)].map(|register| Expr::register(register, Type::PLAYER, span));
                owner.binary(Binary::OrElse, user, Type::PLAYER)
            }
            _ => Expr::register(Register::OWNER, Type::PLAYER, span),
        }
    }

    pub(super) fn free_name(&mut self, name: &Name, sort: Sort) -> Expr {
        let free = self.scope.free.get_or_insert_default();
        if free.len() == limits::CLAUSE_NAMES {
            let message = format!("this sentence has more than {} free names", limits::CLAUSE_NAMES);
            return self.error(
                ErrorCode::OverLimit,
                name.span,
                message,
                "move a part of it into a relation of its own",
            );
        }
        let register = Register::argument(free.len());
        free.push(Parameter::new(&name.text, sort));
        self.scope.add(&name.text, name.span, Variable::Register(register), sort.one(), Origin::Free);
        Expr::register(register, sort.one(), name.span)
    }

    /// Whether a name that could be free is more likely a misspelling.
    fn is_slip(&self, name: &Name, hint: Option<Type>) -> bool {
        let is_noun = self.sort_named(&name.text).is_some() && name.text != "State";
        let text = &*name.text;
        let near = closest(text, self.candidates(hint)).filter(|near| strsim::damerau_levenshtein(near, text) <= 2);
        !is_noun
            && (matches!(text, "Owner" | "State" | "Input")
                || (text.len() > 3 && near.is_some_and(|near| !self.scope.has(near))))
    }

    /// The names that would do where `hint` is expected.
    pub(super) fn candidates(&self, hint: Option<Type>) -> Vec<&str> {
        let schema = self.schema;
        let mut names: Vec<&str> = match hint.map(|hint| hint.sort) {
            Some(Sort::Tag(Some(set))) => schema.tag_sets[set].iter().map(|&tag| schema.tags.name(tag)).collect(),
            Some(Sort::Tag(None)) => schema.tags.names().collect(),
            Some(Sort::State) => schema.states.names().chain(schema.groups.names()).collect(),
            Some(Sort::Zone | Sort::ZoneName) => schema.zone_kinds.names().skip(1).collect(),
            _ => BUILT_IN_NAMES.into_iter().chain(["State", "Input"]).chain(schema.options.names()).collect(),
        };
        let fits = |ty: Type| !matches!(hint, Some(Type { sort: sort @ (Sort::Tag(_) | Sort::State | Sort::ZoneName), .. }) if sort.common(ty.sort).is_none());
        names.extend(self.scope.bindings.iter().filter(|binding| fits(binding.ty)).map(|binding| &*binding.name));
        names
    }

    pub(super) fn unknown_name(&mut self, name: &Name, hint: Option<Type>) -> Expr {
        let (schema, text) = (self.schema, &*name.text);
        if self.excused.contains(text) || hint.is_some_and(Type::is_broken) {
            return Expr::broken(name.span);
        }
        let candidates: Vec<String> = self.candidates(hint).into_iter().map(str::to_owned).collect();
        let candidates = candidates.iter().map(String::as_str);
        let declared = match hint.map(|hint| hint.sort) {
            Some(Sort::Tag(Some(TagSetId::TYPES))) => {
                Some(("card type", "a `Category:` or a fact's conclusion introduces one"))
            }
            Some(Sort::Tag(Some(TagSetId::REASONS))) => {
                Some(("reason", "`picks … for Reason` or a `Move` introduces one"))
            }
            Some(Sort::Tag(Some(set))) => Some((schema.tag_sets.name(set), "")),
            Some(Sort::Tag(None)) => Some(("tag", "`define tag Colour { Red, Blue }` declares some")),
            Some(Sort::State) => Some(("state", "`define state` declares one")),
            Some(Sort::ZoneName) => Some(("zone", "`define zone` declares one")),
            _ => None,
        };
        if let Some((what, remedy)) = declared {
            return self.unknown(name, what, candidates, remedy);
        }
        let help = if text == "Owner" && self.code.bodies.is_empty() {
            "this value is fixed before play; a card's own formula is written `Key: is …`".into()
        } else if text == "Owner" {
            "`Owner` is a card's controller, so it has a meaning only on a card; did you mean `Originator`?".into()
        } else if text == "Player" && self.scope.has("Originator") {
            "the player who acts is `Originator`".into()
        } else if let Some(kind) = schema.zone_kinds.find(text) {
            self.zone_spelling(kind).into()
        } else if schema.cards.find(text).is_some() {
            format!("a card's name goes in quotes: `\"{text}\"`").into()
        } else if let Some(set) =
            schema.tag_sets.ids().find(|&set| set.is_declared() && self.tag_in(set, text).is_some())
        {
            let needed = hint.map(|hint| format!(", and {} is needed here", schema.describe_type(hint)));
            format!("`{text}` is a value of `{}`{}", schema.tag_sets.name(set), needed.unwrap_or_default()).into()
        } else if schema.tags.find(text).is_some() {
            format!("`{text}` is a tag; a card's type is tested by `Card.Type is {text}`").into()
        } else if let Some((id, _)) = schema.properties.iter().find(|(_, property)| property.name == text) {
            format!("it is a property: write whose, as in `{}`", schema.properties.name(id)).into()
        } else if schema.operations.find(text).is_some() || self.gives_value(name) {
            format!("its arguments go in brackets: `{text}(…)`").into()
        } else if self.scope.bindings.last().is_some_and(|last| last.origin == Origin::Element && last.ty.list) {
            "each element here is a list, called `Set`: write `Set.Count`, or `Set.Contains(…)` for its own elements"
                .into()
        } else if let Some(near) = closest(text, candidates) {
            Help::did_you_mean(near)
        } else {
            "a name comes from a pattern's parameters, or from `picks`, `find`, `let` or `for`".into()
        };
        self.error(ErrorCode::UnknownName, name.span, format!("nothing here is called `{text}`"), help)
    }

    /// How to refer to a zone.
    pub(super) fn zone_spelling(&self, kind: ZoneKindId) -> String {
        let path = self.schema.zone_names(kind).join(".");
        if self.schema.zone_kinds[kind].per_player {
            format!("each player has that zone: write `Originator.{path}`, or `*.{path}` for all of them")
        } else {
            format!("that zone is shared: write `{path}`")
        }
    }
}
