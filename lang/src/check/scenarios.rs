//! Scenarios, and moves written out in full.

use super::Checker;
use super::values::as_text;
use crate::diagnostic::ErrorCode;
use crate::english::count;
use crate::ids::OperationId;
use crate::program::*;
use crate::syntax::ast::{self, ExprKind as Ast, Name, Sentence, SentenceKind as Kind};

impl Checker<'_> {
    pub(super) fn scenario(&mut self, name: &Name, header: &Sentence) {
        let Schema { fewest_players: fewest, most_players: most, .. } = *self.schema;
        if let Some(known) = self.scenarios.insert(name.text.clone(), header.span) {
            let help = format!("the other is at {}; rename one", self.sources.place(known));
            self.error(
                ErrorCode::DefinedTwice,
                name.span,
                format!("there are two scenarios called \"{}\"", name.text),
                help,
            );
        }
        let mut scenario = Scenario {
            name: name.text.clone(),
            players: fewest,
            seed: 0,
            options: Vec::new(),
            shuffles: Vec::new(),
            sets_up: true,
            lines: Vec::new(),
            span: header.span,
        };
        for sentence in header.children() {
            let has_started = !scenario.lines.iter().all(|(line, _)| line.is_given());
            match &sentence.kind {
                Kind::GivenPlayers(_) | Kind::GivenSeed(_) | Kind::GivenOption { .. } | Kind::GivenShuffle { .. }
                    if has_started =>
                {
                    self.error(
                        ErrorCode::Misplaced,
                        sentence.span,
                        "the game has already started here",
                        "move this above the first `do` or `expect`",
                    );
                }
                Kind::GivenPlayers(players) => match usize::try_from(*players) {
                    Ok(players) if (fewest..=most).contains(&players) => scenario.players = players,
                    _ => {
                        let range =
                            if fewest == most { count(most, "player") } else { format!("{fewest} to {most} players") };
                        self.error(
                            ErrorCode::InvalidValue,
                            sentence.span,
                            format!("this game is for {range}"),
                            "give a number that `define game` allows",
                        );
                    }
                },
                Kind::GivenSeed(seed) => scenario.seed = seed.unsigned_abs(),
                Kind::GivenOption { name, value } => scenario.options.extend(self.given_option(name, value)),
                Kind::GivenShuffle { cards, size } => {
                    let size =
                        size.map_or(cards.len(), |size| size.unsigned_abs().min(crate::limits::ITEMS as u64) as usize);
                    scenario.shuffles.push((cards.iter().filter_map(|name| self.card(name)).collect(), size))
                }
                _ => {
                    let line = self.line(sentence);
                    scenario.sets_up &= has_started || !matches!(line, Some(Line::State(_)));
                    scenario.lines.extend(line.map(|line| (line, sentence.span)));
                }
            }
        }
        if let Some(&(seat, span)) = self.scope.optional_seats.iter().find(|(seat, _)| seat.index() >= scenario.players)
        {
            self.warn(
                ErrorCode::LikelyMistake,
                span,
                format!("nobody sits at `{seat}` in this scenario"),
                format!("add `given {} players.`", seat.index() + 1),
            );
        }
        self.code.scenarios.push(scenario);
    }

    fn given_option(&mut self, name: &Name, value: &ast::Expr) -> Option<(String, String)> {
        let option = self.look_up(&self.schema.options, name, "option", "`define option` declares one")?;
        self.single_constant(value, self.schema.options[option].0.sort);
        let written = match &value.kind {
            Ast::Text(text) => text,
            _ => self.sources.text(value.span),
        };
        Some((name.text.clone(), written.to_owned()))
    }

    fn line(&mut self, sentence: &Sentence) -> Option<Line> {
        Some(match &sentence.kind {
            Kind::GivenState(state) => Line::State(self.state(state)?),
            Kind::GivenCards { cards, zone, face_down } => {
                let cards = cards.iter().filter_map(|name| self.card(name)).collect();
                let zone = self.expect(zone, Type::ZONE);
                if self.is_compound_zone(&zone) {
                    let message =
                        format!("`{}` is made of other zones, and holds no card itself", self.quote(zone.span));
                    self.error(ErrorCode::Unsupported, zone.span, message, "name one of its sub-zones");
                }
                Line::Cards { cards, zone, face_down: face_down.is_some() }
            }
            Kind::GivenValue(ast::Assignment { because: Some(reason), .. }) => {
                self.error(ErrorCode::Misplaced, reason.span, "what is given needs no reason", "remove `because …`");
                return None;
            }
            Kind::GivenValue(assignment) => Line::Value(self.assignment(assignment)?),
            Kind::Do(action) => Line::Do(self.written_move(action)?),
            Kind::Expect(condition) => Line::Expect(self.condition(condition)),
            Kind::ExpectMove { action, allowed, by } => {
                let by = by.as_ref().and_then(|name| self.rule_name(name));
                Line::ExpectMove { action: self.written_move(action)?, allowed: *allowed, by }
            }
            Kind::ExpectTold { kind, words, is_there } => {
                let words = words.as_ref().map(|words| words.text.clone()).unwrap_or_default();
                Line::ExpectTold { kind: *kind, words, is_there: *is_there }
            }
            Kind::ExpectWhy { subject, words } => {
                Line::ExpectWhy { subject: self.asked(subject)?, words: words.text.clone() }
            }
            _ => {
                self.misplaced(sentence, "in a scenario");
                return None;
            }
        })
    }

    fn asked(&mut self, subject: &ast::Expr) -> Option<Asked> {
        let schema = self.schema;
        Some(Asked::Past(match (&subject.kind, as_text(subject)) {
            (Ast::Call(name, _), _) if schema.functions.find(&name.text).is_none() => {
                return self.written_move(subject).map(Asked::Move);
            }
            (_, Some(Name { text, .. })) => (schema.cards.find(&text).map(Topic::Card))
                .or(schema.rule_names.find(&text).map(Topic::Rule))
                .unwrap_or(Topic::Words(text)),
            _ => Topic::Value(self.value(subject, None)),
        }))
    }

    pub(super) fn written_move(&mut self, action: &ast::Expr) -> Option<WrittenMove> {
        let Ast::Call(name, arguments) = &action.kind else {
            self.error(
                ErrorCode::WrongType,
                action.span,
                "a move is needed here",
                "write an operation with its arguments, as in `Play(P1, \"Oak Arm\")`",
            );
            return None;
        };
        let operation = self.operation(name)?;
        let lacks_set = |opener: &OperationId| self.schema.operations[*opener].len() == arguments.len();
        let operation = self.schema.opener_of(operation).filter(lacks_set).unwrap_or(operation);
        let parameters = &self.schema.operations[operation];
        let omits_reason = self.schema.may_omit_last(operation) && arguments.len() + 1 == parameters.len();
        if !omits_reason && !self.has_arguments(name, parameters, arguments.len(), action.span) {
            return None;
        }
        arguments.iter().enumerate().for_each(|(position, argument)| self.check_label(operation, position, argument));
        let arguments: Vec<_> = arguments
            .iter()
            .zip(parameters)
            .map(|(value, parameter)| self.written_argument(value, parameter.sort))
            .collect();
        Some(WrittenMove { operation, arguments: arguments.into_iter().collect::<Option<_>>()?, span: action.span })
    }

    fn written_set(&mut self, argument: &ast::Expr, element: Sort) -> Option<WrittenArgument> {
        if let Ast::List(members) = &argument.kind
            && element.one().is_item()
            && let Some(names) = members.iter().map(as_text).collect::<Option<Vec<_>>>()
        {
            let cards: Vec<_> = names.iter().map(|name| self.card(name)).collect();
            return cards.into_iter().collect::<Option<_>>().map(WrittenArgument::Cards);
        }
        let list = self.expect(argument, element.many());
        (!list.ty.is_broken()).then_some(WrittenArgument::Set(list))
    }

    fn written_argument(&mut self, argument: &ast::Expr, sort: Sort) -> Option<WrittenArgument> {
        if let Sort::List(element) = sort {
            return self.written_set(argument, element.sort());
        }
        let (rest, copy) =
            if let Ast::Copy(rest, copy) = &argument.kind { (&**rest, Some(*copy as usize)) } else { (argument, None) };
        let (name, zone) = rest.split(ast::Binary::In).map_or((rest, None), |(name, zone)| (name, Some(zone)));
        if let Some(place) = copy.filter(|_| super::members::path(rest).is_some_and(|path| path == ["State", "Stack"]))
        {
            return Some(WrittenArgument::Entry(place));
        }
        if let Some(place) = copy.filter(|_| sort == Sort::Any && as_text(name).is_none()) {
            let zone = self.expect(rest, Type::ZONE);
            return (!zone.ty.is_broken()).then_some(WrittenArgument::Place(zone, place));
        }

        // A text that is picked may be a card's name, an effect's label or a rule's name.
        let is_other_text =
            |text: &Name| self.schema.cards.find(&text.text).is_none() && self.schema.texts.find(&text.text).is_some();
        match as_text(name).filter(|text| matches!(sort, Sort::Item(_)) || sort == Sort::Any && !is_other_text(text)) {
            Some(name) => {
                let zone = zone.map(|zone| self.expect(zone, Type::ZONE));
                Some(WrittenArgument::Card { card: self.card(&name)?, zone, copy })
            }
            None => {
                // Only tags, never states, are picked by name.
                let is_tag = sort == Sort::Any
                    && argument.as_name().is_some_and(|name| self.schema.tags.find(&name.text).is_some());
                let value = self.expect(argument, if is_tag { Sort::Tag(None) } else { sort }.one());
                (!value.ty.is_broken()).then_some(WrittenArgument::Value(value))
            }
        }
    }
}
