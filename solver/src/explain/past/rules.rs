//! What a trigger or a rule last did, or else why it did not: the nearest event, and the test that failed.

use cardlaw_lang::english::{a, list};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::inquiry::{Encounter, Miss, failed_tests, instances, is_in_force, names_event, standing_for, subject_of};
use super::{Happening, Historian, undated};
use crate::explain::Reader;
use crate::explain::why::{Account, Narrator, ReasonKind};
use crate::position::{Position, Solver};
use crate::state::{Action, Entry, Instance, Source};
use crate::tables::Role;
use crate::vm::{Meter, Touch, offered};
use crate::watch::phrasing::Phraser;
use crate::watch::{Evaluator, Sight};

/// So many of the things that came of a trigger are told.
const MOST_OUTCOMES: usize = 3;
/// So many moves are put to the rules at each decision, in looking for one that a rule stopped.
const MOST_TRIED: usize = 4;
/// A player is not given a condition with more parts than this.
const MOST_TESTS: usize = 2;

impl Historian<'_> {
    pub(super) fn rule_story(&self, name: RuleNameId, rules: &[RuleId]) -> Vec<Happening> {
        let (teller, additions) = (self.teller, &self.teller.game.code().additions);
        let is_its = |&at: &usize| {
            matches!(teller.entry(at), Entry::RuleAdded(own) | Entry::RuleEnded(own) if additions[*own].name == Some(name))
                && teller.is_seen(at)
        };
        let mut comings: Vec<usize> = (0..teller.log.entries.len()).rev().filter(is_its).take(2).collect();
        comings.reverse();
        let comings = comings.into_iter().map(|at| self.traced(at, &(teller.clause(at) + &self.because(at, 2))));
        let mut doings = self.doings(rules);
        // A player who hears what a rule has done needs no list of what it has not.
        if self.seat.is_some() && doings.iter().any(|own| !own.is_idle) {
            doings.retain(|own| !own.is_idle);
        }
        doings.sort_by_key(|own| own.moves.unwrap_or(usize::MAX));
        comings.chain(doings).collect()
    }

    pub(super) fn doings(&self, rules: &[RuleId]) -> Vec<Happening> {
        let (game, mut story) = (self.teller.game, Vec::<Happening>::new());
        for &id in rules {
            let (rule, title) = (&game.code().rules[id], self.title(id));
            let told = match rule.kind {
                RuleKind::Trigger(..) | RuleKind::Check(_) => {
                    let ran = self.last_run(id);
                    let part = self.part_title(id, rules);
                    let missed = self.found.nearest.get(&id).and_then(|event| self.miss(event, &part));
                    let waits = (ran.is_none() && missed.is_none()).then(|| self.waiting(id, &part));
                    ran.into_iter().chain(missed).chain(waits).collect()
                }
                RuleKind::Continuous(_) => vec![self.touches(id, &title)],
                RuleKind::Triggering(twice) => {
                    let (verb, event) =
                        (if twice { "doubles" } else { "stops" }, a(&game.operation_term(rule.operation)));
                    vec![undated(
                        &self.dormancy(id, &title).unwrap_or_else(|| format!("{title} {verb} triggers on {event}")),
                    )]
                }
                _ => {
                    let stopped = [self.last_block(id), self.last_refusal(id, &title)]
                        .into_iter()
                        .flatten()
                        .max_by_key(|own| own.moves.unwrap_or(usize::MAX));
                    // A rule that only opens the way to an effect has no story beside that effect's.
                    let is_effects =
                        |&other: &RuleId| game.code().rules[other].timing().is_some() && self.title(other) == title;
                    let is_minor = rules.iter().any(is_effects)
                        || matches!(rule.home, Home::Card(..)) && Some(rule.operation) == game.schema().use_operation;
                    let missed = || {
                        self.miss(self.found.nearest.get(&id)?, &title)
                            .or_else(|| Some(undated(&format!("{title} has stopped nothing of late"))))
                    };
                    let other = || {
                        let missed = self.saying(rule).is_none().then(missed).flatten();
                        missed.unwrap_or_else(|| self.waiting(id, &title))
                    };
                    stopped.or_else(|| (!is_minor).then(other)).into_iter().collect()
                }
            };
            for happening in told {
                let (name, span) = (game.rule_name(rule).map(str::to_owned), rule.span.placed());
                let is_new = story.iter().all(|known| known.message != happening.message);
                story.extend(is_new.then_some(Happening { rule: name, span, ..happening }));
            }
        }
        story
    }

    fn title(&self, id: RuleId) -> String {
        let (game, rule) = (self.teller.game, &self.teller.game.code().rules[id]);
        let card = if let Home::Card(card, _) = rule.home { game.schema().printed_card(card) } else { None };
        match (
            card.map(|card| game.schema().cards.name(card)),
            game.clause_of(rule).or(game.rule_name(rule).map(str::to_owned)),
        ) {
            (Some(card), Some(words)) => format!("{card}'s “{words}”"),
            (Some(card), None) => card.to_owned(),
            (None, words) => format!("the rule “{}”", words.unwrap_or_default()),
        }
    }

    /// The same, for a trigger that has not run though the rest of its card may have.
    fn part_title(&self, id: RuleId, rules: &[RuleId]) -> String {
        let (game, title) = (self.teller.game, self.title(id));
        let Home::Card(card, _) = game.code().rules[id].home else { return title };
        let is_twin = |&other: &RuleId| other != id && game.code().rules[other].timing().is_some();
        let has_more = !game.code().options[card].is_empty() || rules.iter().any(is_twin);
        if has_more && !title.contains('“') { format!("one part of {title}'s text") } else { title }
    }

    /// A rule's reason, for a player, if it reads the same for every move.
    fn saying(&self, rule: &Rule) -> Option<String> {
        let text = rule.because.as_ref().filter(|text| self.seat.is_some() && text.values().next().is_none())?;
        Some(text.fill(|_| String::new()))
    }

    fn not_yet(&self) -> &'static str {
        if self.seat.is_some() { "you have not seen that happen" } else { "that has not happened" }
    }

    /// ", and then P1's Life falls by 2 to 18".
    pub(super) fn outcome(&self, start: usize) -> String {
        let (teller, mut parts) = (self.teller, vec![start]);
        // An effect that goes on the stack does its work when that resolves.
        let mut entries = Vec::new();
        for at in start + 1..teller.log.entries.len() {
            let entry = if let Entry::Did(deed) = teller.entry(at) { deed.chain[0].entry() } else { None };
            let is_part = self.parent(at).is_some_and(|parent| parts.binary_search(&parent).is_ok());
            if !matches!(teller.entry(at), Entry::Ran { .. })
                && (is_part || entry.is_some_and(|entry| entries.contains(&entry)))
            {
                parts.push(at);
                entries.extend(entry);
            }
        }
        let is_told = |&at: &usize| teller.is_seen(at) && !teller.is_machinery(at, false);
        let mut told: Vec<usize> = parts[1..].iter().copied().filter(is_told).collect();
        // What the log leaves out is told only if there is nothing else.
        if told.iter().any(|&at| !teller.is_silent(at)) {
            told.retain(|&at| !teller.is_silent(at));
        }
        // A message often only repeats the card.
        if let Entry::Ran { card: Some(card), .. } = teller.entry(start) {
            let heading = format!("{}: ", teller.game.schema().item_name(*card));
            told.retain(|&at| !matches!(teller.entry(at), Entry::Told(text) if text.starts_with(&heading)));
        }
        if told.iter().any(|&at| !matches!(teller.entry(at), Entry::Told(_))) {
            told.retain(|&at| !matches!(teller.entry(at), Entry::Told(_)));
        }
        let mut clauses = teller.clauses_of(told.into_iter());
        let more = clauses.drain(clauses.len().min(MOST_OUTCOMES + usize::from(!entries.is_empty()) * 2)..).count();
        match clauses.is_empty() {
            true if parts.len() == 1 && self.seat.is_none() => ", but nothing comes of it".to_owned(),
            true if self.seat.is_some() => ", and you see nothing come of it".to_owned(),
            true => String::new(),
            false => format!(". Then {}{}", clauses.join("; "), if more > 0 { "; and so on" } else { "" }),
        }
    }

    fn last_run(&self, id: RuleId) -> Option<Happening> {
        let is_its = |&at: &usize| {
            let is_seen = |card: &Option<ItemId>| {
                if card.is_some() {
                    self.teller.is_seen(at)
                } else {
                    !self.found.clouded.contains(&at) || self.is_evident(at)
                }
            };
            matches!(self.teller.entry(at), Entry::Ran { rule, card, .. } if rule.rule == id && self.teller.saw(rule.seen_by) && is_seen(card))
        };
        let at = (0..self.teller.log.entries.len()).rfind(is_its)?;
        Some(self.traced(at, &(self.firing(at).0 + &self.outcome(at))))
    }

    /// Whether the first thing that came of a trigger shows the seat that it ran.
    fn is_evident(&self, start: usize) -> bool {
        let next = start + 1;
        next < self.teller.log.entries.len()
            && self.parent(next) == Some(start)
            && self.teller.is_seen(next)
            && self.may_name(start, next)
    }

    fn last_block(&self, id: RuleId) -> Option<Happening> {
        let teller = self.teller;
        let is_its = |&at: &usize| {
            matches!(teller.entry(at), Entry::Blocked(deed, rule) if rule.rule == id && teller.saw(rule.seen_by & deed.seen_by))
                && teller.is_seen(at)
        };
        (0..teller.log.entries.len()).rfind(is_its).map(|at| self.dated(at, &teller.clause(at)))
    }

    /// The last decision at which it stopped a move that something permitted.
    fn last_refusal(&self, id: RuleId, title: &str) -> Option<Happening> {
        if matches!(self.teller.game.code().rules[id].kind, RuleKind::Permission | RuleKind::Exemption(_)) {
            return None;
        }
        let (mut solver, now) = (Solver::default(), self.position);
        let is_own = !now.moves().is_empty() && self.seat.is_none_or(|seat| seat == now.deciding());
        if let Some(words) = is_own.then(|| self.refusal(now, &mut solver, id)).flatten() {
            return Some(undated(&format!("{title} is stopping a move now: {words}")));
        }
        self.found.decisions.iter().rev().find_map(|(at, state)| {
            let words = self.refusal(&now.in_state(state), &mut solver, id)?;
            Some(self.dated(*at, &format!("{title} stops a move: {words}")))
        })
    }

    fn refusal(&self, position: &Position, solver: &mut Solver, id: RuleId) -> Option<String> {
        let (rule, player, question) =
            (&position.game.code().rules[id], position.deciding(), position.state.question.as_ref());
        let context = position.context(solver.meter());
        let is_met = |&operation: &OperationId| {
            position.game.code().chain(operation).any(|link| link == rule.operation)
                && context
                    .classes(question, operation)
                    .iter()
                    .any(|(_, class, _)| class.marks.iter().any(|mark| mark.rule == id))
        };
        let operations: Vec<OperationId> = offered(context, question).iter().copied().filter(is_met).collect();
        if operations.is_empty() {
            return None;
        }
        let (mut position, meter) = (position.clone(), Meter::default());
        if position.moves().is_empty() {
            position.run(solver, |machine| machine.close_question());
        }
        let sight = Reader::new(&position, Some(player)).sight(position.context(&meter));
        let bearers = instances(&Reader::new(&position, self.seat).sight(sight.context), id);
        let is_stopped = |action: &Action| {
            let (chain, demand) = (sight.context.chain(*action), rule.demand.as_ref());
            let bites = |eval: Evaluator| eval.holds(&rule.about) && demand.is_none_or(|demand| !eval.holds(demand));
            let link = chain.iter().find(|link| link.operation == rule.operation);
            !position.moves().contains(action)
                && link.is_some_and(|link| {
                    bearers.iter().any(|&own| {
                        bites(standing_for(sight.context, own, link))
                            && self.seat.is_none_or(|_| sight.can_judge(own, link))
                    })
                })
                && crate::explain::why::fewest_lacking(&sight, &chain)
                    == if question.is_some() { usize::MAX } else { 0 }
                && chain.last().is_none_or(|last| {
                    last.moved()
                        .is_none_or(|card| Value::from(position.location(card)) == last.arguments[parameter::SOURCE])
                })
        };
        let attempts = operations.into_iter().flat_map(|operation| position.every_attempt(operation));
        let mut attempts: Vec<Action> =
            attempts.filter(|action| action.items().all(|item| sight.sees(item.into()))).filter(is_stopped).collect();
        attempts.sort_by_cached_key(|action| position.move_words_for(action, self.seat));
        attempts.into_iter().take(MOST_TRIED).find_map(|action| {
            let answer = position.explain(solver, action, self.seat).ok().filter(|answer| !answer.legal)?;
            let is_unoffered = answer
                .reasons
                .iter()
                .any(|reason| matches!(reason.kind, ReasonKind::NoPermission | ReasonKind::BuiltIn));
            answer.reasons.iter().find(|reason| reason.span == Some(rule.span)).filter(|_| !is_unoffered)?;
            let reader = Reader::new(&position, self.seat).speaking_to(None);
            let (sight, link) = (
                reader.sight(sight.context),
                sight.context.chain(action).into_iter().find(|link| link.operation == rule.operation)?,
            );
            let eval = bearers
                .iter()
                .map(|&own| standing_for(sight.context, own, &link))
                .find(|eval| eval.holds(&rule.about))?;
            let grounds =
                Narrator::new(reader, &sight, eval, &position.game.schema().operations[link.operation]).grip(rule);
            Some(format!(
                "{player} cannot {}{}",
                reader.order(&action),
                grounds.map(|own| format!(", since {own}")).unwrap_or_default()
            ))
        })
    }

    /// Why a rule is not in force for this bearer.
    fn absence(&self, sight: &Sight, instance: Instance) -> String {
        let (context, game) = (sight.context, sight.context.game);
        match instance.source {
            _ if context.is_removed(instance) => "it has been removed".to_owned(),
            Source::Card(card) if !context.world.is_in_play(game, card) => {
                format!(
                    "it is in {}, and not in play",
                    game.term(context.world.location(card).into(), Sort::Zone, None)
                )
            }
            _ => "the card does not have that text".to_owned(),
        }
    }

    /// That a rule is not in force now, and why, if that is so.
    fn dormancy(&self, id: RuleId, title: &str) -> Option<String> {
        let meter = Meter::default();
        let sight = Reader::new(self.position, self.seat).sight(self.position.context(&meter));
        let (bearers, rule) = (instances(&sight, id), &self.teller.game.code().rules[id]);
        match bearers.first() {
            _ if matches!(rule.home, Home::Card(_, Reach::Itself)) => None,
            _ if bearers.iter().any(|&own| is_in_force(sight.context, own, None)) => None,
            Some(&first) => Some(format!("{title} does nothing now, since {}", self.absence(&sight, first))),
            None if self.seat.is_some() => Some(format!("{title} is not in force, as far as you can see")),
            None => Some(format!("{title} is not in force")),
        }
    }

    fn miss(&self, event: &Encounter, title: &str) -> Option<Happening> {
        let (position, meter) = (self.position.in_state(&event.state), Meter::default());
        let (reader, rule) =
            (Reader::new(&position, self.seat).speaking_to(None), &position.game.code().rules[event.instance.rule]);
        let sight = reader.sight(position.context(&meter));
        let eval = standing_for(sight.context, event.instance, &event.action);
        let narrator = Narrator::new(reader, &sight, eval, &position.game.schema().operations[event.action.operation]);
        let (clause, is_trigger) = (self.teller.deed_clause(&event.deed), rule.timing().is_some());
        let grounds = match event.miss {
            Miss::NotInForce => self.absence(&sight, event.instance),
            Miss::Cause if rule.cause == Some(Cause::Choice) => {
                "an effect does that, and no player chooses it".to_owned()
            }
            Miss::Cause => "a player chooses that, and it is no effect".to_owned(),
            Miss::Unknown => {
                return Some(self.dated(
                    event.at,
                    &format!("whether {title} applies when {clause} turns on something that you cannot see"),
                ));
            }
            Miss::None if is_trigger => self.hindrance(event, &sight)?,
            Miss::None => {
                let words = match rule.kind {
                    RuleKind::Permission => {
                        let grounds = narrator.grip(rule).map(|grounds| format!(", since {grounds}"));
                        format!("{clause}, which {title} allows{}", grounds.unwrap_or_default())
                    }
                    RuleKind::Exemption(_) => format!("{title} makes an exception when {clause}"),
                    _ if let Some(demand) =
                        rule.demand.as_ref().filter(|demand| sight.surely(&narrator.eval, demand, true)) =>
                    {
                        let grounds = narrator.account(demand).in_brief().map(|grounds| format!(", since {grounds}"));
                        format!("{title} is met when {clause}{}", grounds.unwrap_or_default())
                    }
                    RuleKind::Preference => {
                        format!("{title} gives way when {clause}, since no legal move would meet it")
                    }
                    _ => return None,
                };
                return Some(self.dated(event.at, &words));
            }
            Miss::Tests(_) => {
                let mut account = Account::default();
                failed_tests(&sight, &narrator.eval, rule)
                    .into_iter()
                    .for_each(|test| account.add(narrator.account(test)));
                account.in_brief()?
            }
        };
        let verb =
            if is_trigger && matches!(rule.home, Home::Card(..)) { "does not take effect" } else { "does not apply" };
        // That a trigger let an event go by may be the very surprise.
        let is_idle = !is_trigger;
        Some(Happening { is_idle, ..self.dated(event.at, &format!("{title} {verb} when {clause}, because {grounds}")) })
    }

    /// What kept a trigger that matched from running, if that can be told.
    fn hindrance(&self, event: &Encounter, sight: &Sight) -> Option<String> {
        let (game, mut stoppers) = (sight.context.game, Vec::new());
        if self.position.state.waiting.iter().any(|firing| firing.instance == event.instance) {
            return Some("it is still waiting its turn".to_owned());
        }
        for link in &event.deed.chain {
            sight.context.in_force(link.operation, Role::Triggering, |own| {
                let (rule, eval) = (&game.code().rules[own.rule], standing_for(sight.context, own, link));
                eval.set(
                    Register::LISTENER,
                    if let Source::Card(card) = event.instance.source { card.into() } else { Value::EMPTY },
                );
                let stops = rule.kind == RuleKind::Triggering(false)
                    && sight.may_quote(own)
                    && sight.surely(&eval, &rule.about, true);
                stoppers.extend(stops.then(|| format!("{} stops it", self.title(own.rule))));
            });
        }
        let mut next = (event.at + 1..self.teller.log.entries.len()).take(2).filter(|&at| self.teller.is_seen(at));
        let forestalled = next.find_map(|at| match self.teller.entry(at) {
            Entry::Blocked(deed, rule) if deed.chain[0] == event.deed.chain[0] => {
                Some(format!("{} stops that first", self.teller.rule(*rule, deed.seen_by)))
            }
            Entry::Replaced(deed, rule) if deed.chain[0] == event.deed.chain[0] => {
                Some(format!("{} replaces that first", self.teller.rule(*rule, deed.seen_by)))
            }
            _ => None,
        });
        stoppers
            .into_iter()
            .next()
            .or(forestalled)
            .or_else(|| self.position.state.is_over.then(|| "the game ends first".to_owned()))
    }

    /// What a rule that has had no event is waiting for.
    fn waiting(&self, id: RuleId, title: &str) -> Happening {
        let (game, rule, meter) = (self.teller.game, &self.teller.game.code().rules[id], Meter::default());
        let sight = &Reader::new(self.position, self.seat).sight(self.position.context(&meter));
        let eval = &Evaluator::new(sight.context);
        let phraser = Phraser::new(sight, eval, None).unbound();
        let card = if let Home::Card(card, _) = rule.home { game.schema().printed_card(card) } else { None };
        let this = card.and_then(|card| game.schema().texts.find(game.schema().cards.name(card))).map(Value::from);
        let given = |at: usize| {
            rule.about
                .conjuncts()
                .iter()
                .filter_map(subject_of)
                .find(|(own, _)| *own == at)
                .and_then(|(_, value)| value.or(this))
        };
        let is_telling =
            |test: &&Expr| !names_event(rule, test) && !matches!(test.kind, ExprKind::Unary(Unary::IsOf(_), _));
        // A long condition is no answer for a player, who gets the rule's own words or the simple part of it.
        let all: Vec<&Expr> = rule.about.conjuncts().iter().filter(is_telling).collect();
        let told: Vec<&Expr> = match self.seat {
            Some(_) => all.iter().copied().filter(|test| is_simple(test)).take(MOST_TESTS).collect(),
            None => all.clone(),
        };
        let is_brief = told.len() < all.len();
        let tests = list(told.into_iter().map(|test| phraser.clause(test, true)), "and");
        let during = if tests.is_empty() { String::new() } else { format!(" while {tests}") };
        let is_choice = |&at: &usize| {
            matches!(self.teller.entry(at), Entry::Did(deed) if deed.cause == Cause::Choice) && self.teller.is_seen(at)
        };
        let words = match rule.kind {
            RuleKind::Check(check)
                if let [key] = &game.code().checks[check].keys[..]
                    && game.code().checks[check].is_watch() =>
            {
                format!("{title} waits for a change in {}, and {}", phraser.phrase(key), self.not_yet())
            }
            _ if game.schema().deck_operations.is_some_and(|own| own.contains(&rule.operation)) => {
                format!("{title} limits what a deck may hold, and has no part in play")
            }
            _ if let Some(saying) = self.saying(rule) => {
                format!("{title} says that {saying}. It has stopped none of your recent moves")
            }
            RuleKind::Check(_) if is_brief => {
                format!("{title} is checked after each step, and you have not seen it apply")
            }
            _ if is_brief => {
                let event = self.teller.event(rule.operation, given);
                format!("{title} may apply when {event}{during}, and you have not seen it do so")
            }
            RuleKind::Check(_) => format!("{title} waits until {tests}, and {}", self.not_yet()),
            _ => {
                let last = (0..self.teller.log.entries.len())
                    .rfind(is_choice)
                    .filter(|_| rule.timing().is_some())
                    .map(|at| format!("; in the last move, {}", self.teller.clause(at)));
                let (verb, event) = (
                    if rule.timing().is_some() { "waits until" } else { "matters only when" },
                    self.teller.event(rule.operation, given),
                );
                format!("{title} {verb} {event}{during}, and {}{}", self.not_yet(), last.unwrap_or_default())
            }
        };
        let dormancy = self.dormancy(id, "it").map(|words| format!(". {}", cardlaw_lang::english::sentence(&words)));
        Happening { is_idle: true, ..undated(&(words + &dormancy.unwrap_or_default())) }
    }

    /// What a continuous effect is doing now.
    fn touches(&self, id: RuleId, title: &str) -> Happening {
        let (meter, reader) = (Meter::default(), Reader::new(self.position, self.seat).speaking_to(None));
        let (sight, rule) = (reader.sight(self.position.context(&meter)), &self.teller.game.code().rules[id]);
        let is_told = |touch: &Touch| {
            let is_read = !matches!(touch.aspect, Aspect::Property(own) if !sight.reads(own, touch.holder));
            touch.instance.rule == id && sight.may_quote(touch.instance) && sight.sees(touch.holder) && is_read
        };
        let tell = |touch: Touch| {
            let aspect = if let Aspect::Property(own) = touch.aspect {
                reader.property_name(own)
            } else {
                reader.aspect_name(touch.aspect).to_lowercase()
            };
            let whose = if touch.holder.is_empty() {
                "the".to_owned()
            } else {
                format!("{}'s", reader.name(touch.holder, Sort::Any))
            };
            format!("{whose} {aspect} {}", reader.aspect_words(touch.aspect, &touch.result))
        };
        let touches: Vec<String> = sight.context.touches().into_iter().filter(is_told).map(tell).collect();
        if !touches.is_empty() {
            return undated(&format!("{title} now makes {}", list(touches, "and")));
        }
        let unmet = || {
            let eval = standing_for(sight.context, *instances(&sight, id).first()?, &Action::default());
            let (narrator, mut account) = (Narrator::new(reader, &sight, eval, &[]), Account::default());
            failed_tests(&sight, &narrator.eval, rule).into_iter().for_each(|test| account.add(narrator.account(test)));
            Some(format!("{title} does nothing now, since {}", account.in_brief()?))
        };
        undated(
            &self
                .dormancy(id, title)
                .or_else(unmet)
                .unwrap_or_else(|| format!("{title} is in force, but finds nothing to change")),
        )
    }
}

/// Whether a test reads well with no values in it.
fn is_simple(test: &Expr) -> bool {
    test.parts().iter().all(|part| match &part.kind {
        ExprKind::Search { .. } | ExprKind::Or(_) | ExprKind::If(_) => false,
        ExprKind::Binary(Binary::Order(_) | Binary::HasType, sides) => sides[1].as_constant().is_some(),
        _ => true,
    })
}
