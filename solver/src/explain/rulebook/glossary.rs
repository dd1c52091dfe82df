//! The chapters that define the words that the cards and the other chapters use.

use std::collections::BTreeSet;

use cardlaw_lang::english::{a, capitalised, plural, sentence, spaced};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::conditions::{all_of, function_claim};
use super::descriptions::Description;
use super::document::{Block, Line};
use super::scope::{Book, Mention, words};
use super::simplify::is_false;
use super::values::joined;
use crate::watch::phrasing::{Phraser, be};

impl Book<'_> {
    /// The keywords, and then the terms.
    pub fn glossary(&self) -> (Vec<Block>, Vec<Block>) {
        self.mention_words_on_cards();
        let (mut keywords, mut terms) = ([self.card_keywords(), self.types()].concat(), Vec::new());
        // A definition may use further words.
        let mut defined = BTreeSet::new();
        loop {
            let Some(next) = self.mentions.borrow().difference(&defined).next().copied() else { break };
            defined.insert(next);
            match next {
                Mention::Operation(id) => keywords.extend(self.operation(id)),
                Mention::Property(id) => terms.extend(self.formula(id)),
                Mention::Function(id) => terms.push(self.function(id)),
                Mention::Relation(id) => terms.push(self.relation(id)),
                Mention::Zone(_) => {}
            }
        }
        terms.extend(self.orders());
        let [keywords, terms] = [keywords, terms].map(|mut lines| {
            lines.sort_by_key(|line| line.name.as_ref().map(|name| name.to_lowercase()));
            Vec::from_iter((!lines.is_empty()).then_some(Block::List(lines)))
        });
        (keywords, terms)
    }

    fn descriptions(&self) -> impl Iterator<Item = String> {
        let schema = self.schema();
        let texts = schema.cards.ids().flat_map(|card| schema.printed_value(card, PropertyId::DESCRIPTION));
        texts.map(|&text| schema.show(text, Sort::Text).to_lowercase())
    }

    /// A card's text may use the name of an operation, such as "trash", that no rule of the game does.
    fn mention_words_on_cards(&self) {
        let texts: BTreeSet<String> = self.descriptions().collect();
        let used: BTreeSet<&str> =
            texts.iter().flat_map(|text| text.split(|letter: char| !letter.is_alphabetic())).collect();
        for id in self.schema().operations.ids().filter(|id| self.usage.operations[id.index()]) {
            let name = self.game.operation_term(id);
            if used.contains(&*name) || used.contains(&*cardlaw_lang::english::with_s(&name)) {
                self.mention(Mention::Operation(id));
            }
        }
    }

    fn operation(&self, id: OperationId) -> Option<Line> {
        let is_told =
            id.is_built_in() || self.moves.contains(&id) || self.schema().stack.is_some_and(|own| own.contains(&id));
        if is_told || self.schema().deck_operations.is_some_and(|own| own.contains(&id)) {
            return None;
        }
        let mut steps = self.act(id);
        if steps.is_empty() {
            steps.push(Line::new("This only sets off the rules and cards that speak of it."));
        }
        Some(self.definition(&self.move_name(id), self.schema().operations.name(id), steps))
    }

    /// The values that cards list, such as Taunt, each with the rules that go by it.
    fn card_keywords(&self) -> Vec<Line> {
        let (schema, code) = (self.schema(), self.code());
        let lists =
            schema.cards.values().flat_map(|card| &card.values).filter(|(id, _)| schema.properties[*id].ty.list);
        let tags: BTreeSet<TagId> = lists.flat_map(|(_, values)| values).filter_map(|value| value.tag()).collect();
        let keyword = |tag: TagId| {
            let names_it = |value: &Expr| value.parts().iter().any(|part| part.as_constant() == Some(Value::from(tag)));
            let in_body =
                |body: BodyId| code.bodies[body].steps.iter().flat_map(|(step, _)| step.values()).any(names_it);
            let rules = self.rules.iter().filter(|(rule, about)| {
                let in_effect = matches!(rule.kind, RuleKind::Trigger(_, body) if in_body(body));
                rule.home == Home::Game && (names_it(about) || rule.demand.as_ref().is_some_and(names_it) || in_effect)
            });
            let rules = rules.filter_map(|(rule, _)| Some(schema.rule_names.name(rule.name()?).to_owned()));
            let acts = code.acts.iter().filter(|(id, act)| {
                self.usage.operations[id.index()] && matches!(act, Act::Body(body) if in_body(*body))
            });
            let places: BTreeSet<String> =
                rules.chain(acts.map(|(id, _)| self.move_name(id))).map(|name| format!("“{name}”")).collect();
            let text = if places.is_empty() {
                "A card may have it, and a rule or another card may ask whether it does.".to_owned()
            } else {
                format!("See {}.", joined(places.into_iter().collect(), "and"))
            };
            let name = spaced(schema.tags.name(tag));
            // A rule of the same name may have had these words already.
            Line { prose: self.prose.read(&name), ..self.entry(&name, vec![Line::new(text)]) }
        };
        tags.into_iter().map(keyword).collect()
    }

    /// The types that follow from a card's others.
    fn types(&self) -> Vec<Line> {
        let (schema, mut scope) = (self.schema(), self.scope());
        let define = |tag: &TagId| {
            let (name, mut lines) = (spaced(schema.tags.name(*tag)), Vec::new());
            for (predicate, verb) in [(Predicate::Type(*tag), "counts"), (Predicate::NotType(*tag), "never counts")] {
                let mut cards = Vec::new();
                for clause in
                    self.code().logic.clauses.values().filter(|own| own.predicate == predicate && own.card.is_none())
                {
                    let (body, mut card) = (scope.simplify(&clause.body), Description::new("card"));
                    let (Some(&it), false) = (clause.head.first(), is_false(&body)) else { continue };
                    scope.name_register(it, "it");
                    let rest = scope.describe(scope.phraser(), &mut card, it, body.conjuncts().to_vec());
                    cards.push(match &rest[..] {
                        [] => card.one(),
                        _ => format!("{} such that {}", card.one(), all_of(scope.phraser(), &rest)),
                    });
                }
                lines.extend(
                    (!cards.is_empty()).then(|| sentence(&format!("{} {verb} as {}", joined(cards, "or"), a(&name)))),
                );
            }
            let clauses = || self.code().logic.clauses.values().filter(|own| own.card.is_some());
            if !lines.is_empty() && schema.cards.values().any(|card| card.categories.contains(tag)) {
                lines.push(format!("Some cards are printed as {}.", plural(&name)));
            }
            if !lines.is_empty()
                && clauses()
                    .any(|own| matches!(own.predicate, Predicate::Type(own) | Predicate::NotType(own) if own == *tag))
            {
                lines.push("A card's own text can say otherwise.".to_owned());
            }
            (!lines.is_empty()).then(|| self.entry(&name, vec![Line::new(lines.join(" "))]))
        };
        schema.tag_sets[TagSetId::TYPES].iter().filter_map(define).collect()
    }

    /// "Points", and "Frozen" for `IsFrozen`.
    pub fn heading(&self, id: PropertyId) -> String {
        match self.schema().properties[id].ty {
            Type::BOOLEAN => capitalised(words(&self.term(id)).trim_start_matches("is ")),
            _ => capitalised(&self.term(id)),
        }
    }

    fn formula(&self, id: PropertyId) -> Option<Line> {
        let (property, mut scope) = (&self.schema().properties[id], self.scope());
        let formula = self.simplifier.simplify(self.code().formulas[id].as_ref().filter(|_| property.computed)?);
        let noun = (property.holder != Holder::State).then(|| self.noun(property.holder.sort()));
        let holder = noun.as_ref().map(|noun| a(noun));
        scope.name_register(Register(0), format!("that {}", noun.clone().unwrap_or_default()));
        if property.holder == Holder::Player {
            scope = scope.about(&Expr::register(Register(0), Type::PLAYER, formula.span));
        }
        let text = if property.ty == Type::BOOLEAN {
            format!("{} when {}", property.claim().about(holder.as_deref(), true.into()), scope.claim(&formula))
        } else {
            let name =
                holder.map_or(format!("the {}", self.term(id)), |holder| format!("{holder}'s {}", self.term(id)));
            let itself = Expr { kind: ExprKind::Computed(id, Box::new(formula.clone())), ..formula };
            format!("{name} {} {}", be(&name, &itself, self.schema()), scope.say(&formula))
        };
        Some(self.definition(&self.heading(id), &property.name, vec![Line::new(sentence(&text))]))
    }

    fn function(&self, id: FunctionId) -> Line {
        let (schema, mut scope) = (self.schema(), self.scope());
        let (name, signature, body) =
            (schema.functions.name(id), &schema.functions[id], &self.code().functions[id].body);
        let names: Vec<String> = signature.parameters.iter().map(|(name, _)| format!("the {}", words(name))).collect();
        names.iter().enumerate().for_each(|(at, name)| scope.name_register(Register::argument(at), name));
        let (mut lines, mut body) = (Vec::new(), scope.simplify(body));
        let subject = match (signature.result, &signature.parameters[..]) {
            (Type::BOOLEAN, own) => {
                format!("{} when", function_claim(name, &names, matches!(own, [(_, Type { list: true, .. })]), true))
            }
            _ => format!("the {} of {} is", spaced(name), joined(names, "and")),
        };
        let say = |scope: &super::scope::Scope, value: &Expr| {
            if value.ty == Type::BOOLEAN { scope.claim(value) } else { scope.say(value) }
        };
        // A function of several sentences is told as it is written, a step at a time.
        loop {
            body = match body.kind {
                ExprKind::Let(register, parts) => {
                    let [value, rest] = *parts;
                    let read = rest.parts().into_iter().find(|part| part.as_register() == Some(register));
                    let word = read.and_then(|part| scope.written(part)).unwrap_or("value".to_owned());
                    if value.ty == Type::BOOLEAN {
                        lines.push(Line::new(format!(
                            "Let “{word}” be true if {}, and false if not.",
                            scope.claim(&value)
                        )));
                    } else {
                        lines.push(Line::new(format!("Let the {word} be {}.", scope.say(&value))));
                        scope.name_register(register, format!("the {word}"));
                    }
                    rest
                }
                ExprKind::If(parts) if !lines.is_empty() || matches!(parts[2].kind, ExprKind::Let(..)) => {
                    let [test, then, rest] = *parts;
                    lines.push(Line::new(format!(
                        "If {}, stop here: {subject} {}.",
                        scope.claim(&test),
                        say(&scope, &then)
                    )));
                    rest
                }
                _ => break,
            };
        }
        lines.push(Line::new(sentence(&format!("{subject} {}", say(&scope, &body)))));
        self.definition(&capitalised(words(name).trim_start_matches("is ")), name, lines)
    }

    fn relation(&self, id: RelationId) -> Line {
        let (name, mut scope) = (self.schema().relations.name(id), self.scope());
        let define = |clause: &Clause| {
            for (at, own) in clause.names.iter().enumerate() {
                let (noun, word) = (self.noun(own.sort), words(&own.name));
                let is_given = clause.head.contains(&Register::argument(at));
                let name =
                    if word.chars().count() == 1 { format!("{noun} {}", own.name) } else { format!("the {word}") };
                scope.name_register(
                    Register::argument(at),
                    if is_given { name } else { format!("some {noun} ({})", own.name) },
                );
            }
            let names =
                clause.head.iter().map(|&own| scope.name_of(Variable::Register(own)).unwrap_or("it").to_owned());
            let card =
                clause.card.map(|card| format!(", where “this card” is {}", scope.card_name(card))).unwrap_or_default();
            Line::new(sentence(&format!(
                "{} if {}{card}",
                Phraser::claim(name, &names.collect::<Vec<_>>(), true),
                scope.claim(&clause.body)
            )))
        };
        let clauses = self.code().logic.clauses.values().filter(|clause| clause.predicate == Predicate::Relation(id));
        let lines = clauses.map(define).collect();
        self.entry(&capitalised(&words(name)), lines)
    }

    /// The values of each tag that a card has, and their order if a rule goes by it.
    fn orders(&self) -> Vec<Line> {
        let schema = self.schema();
        let printed = schema.cards.values().flat_map(|card| &card.values).map(|(id, _)| schema.properties[*id].ty);
        let sets: BTreeSet<TagSetId> = printed
            .filter_map(|ty| {
                if let Type { sort: Sort::Tag(set), list: false } = ty {
                    set.filter(|set| set.is_declared())
                } else {
                    None
                }
            })
            .collect();
        let order = |set: TagSetId| {
            let name = spaced(schema.tag_sets.name(set));
            let order = if self.usage.ordered[set.index()] { ", from the lowest (number 1) up," } else { "" };
            let text = format!("The {}{order} are {}.", plural(&name), self.values_of(set));
            self.entry(&name, vec![Line::new(text)])
        };
        sets.into_iter().map(order).collect()
    }
}
