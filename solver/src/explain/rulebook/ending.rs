//! How a game ends, and who wins it.

use cardlaw_lang::english::sentence;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;

use super::course::{Course, Moment, moment};
use super::document::{Block, Line};
use super::scope::Mention;
use super::values::joined;

impl Course<'_> {
    /// Where the steps that pass this test stand, in words.
    fn sources_of(&self, is_wanted: impl Fn(&Step) -> bool) -> Vec<String> {
        let (book, schema, code) = (self.book, self.book.schema(), self.book.code());
        let has_it = |body: BodyId| self.has_step(body, &is_wanted);
        let on_card = |card: CardId| Some(format!("the card {}", schema.cards.name(schema.printed_card(card)?)));
        let mut sources = Vec::new();
        for (rule, about) in &book.rules {
            let body = match rule.kind {
                RuleKind::Trigger(_, body) => body,
                RuleKind::Check(check) => code.checks[check].body,
                _ => continue,
            };
            sources.extend(
                has_it(body)
                    .then(|| match (rule.home, rule.name(), moment(rule, about)) {
                        (Home::Card(card, _), ..) => on_card(card),
                        (Home::Added(_), ..) => Some("a rule that an effect adds".to_owned()),
                        (_, Some(name), _) => Some(format!("the rule “{}”", schema.rule_names.name(name))),
                        (_, _, Some((_, states))) => {
                            Some(joined(states.iter().map(|&state| book.phase(state)).collect(), "or"))
                        }
                        _ if book.moves.contains(&rule.operation) => {
                            Some(format!("the move “{}”", book.move_name(rule.operation)))
                        }
                        _ => Some(format!("the chapter “{}”", Chapter::Rules.heading())),
                    })
                    .flatten(),
            );
        }
        for (operation, act) in code.acts.iter().filter(|(id, _)| book.usage.operations[id.index()]) {
            if matches!(act, Act::Body(body) if has_it(*body)) {
                book.mention(Mention::Operation(operation));
                sources.push(format!("“{}”", book.move_name(operation)));
            }
        }
        let options = code.options.iter().filter(|(_, options)| options.iter().any(|option| has_it(option.body)));
        sources.extend(options.filter_map(|(card, _)| on_card(card)));
        let mut seen = rustc_hash::FxHashSet::default();
        sources.retain(|source| seen.insert(source.clone()));
        sources
    }

    /// What the players are after, if that is a score.
    pub fn aim(&self) -> Vec<Block> {
        let (book, schema) = (self.book, self.book.schema());
        let is_by_score =
            book.code().winners.is_none() && book.simplifier.varies(PropertyId::SCORE) && schema.most_players > 1;
        let is_set_outright = |step: &Step| {
            matches!(
                step,
                Step::Assign(Assignment {
                    target: Target::Property(PropertyId::HAS_WON | PropertyId::HAS_LOST, _),
                    ..
                })
            )
        };
        if !is_by_score || !self.sources_of(is_set_outright).is_empty() {
            return Vec::new();
        }
        vec![Block::Paragraph(format!(
            "The aim is to end with the {} Score.",
            if schema.lowest_wins { "lowest" } else { "highest" }
        ))]
    }

    pub fn ending(&self) -> Vec<Block> {
        let (book, schema, scope) = (self.book, self.book.schema(), self.book.scope());
        let mut ways = Vec::new();
        for &state in self.set_up.iter().chain(&self.phases) {
            for (at, (_, when)) in
                self.automatic(state).into_iter().enumerate().filter(|(_, (to, _))| *to == StateId::END)
            {
                let (phase, unless) =
                    (book.phase(state), if at > 0 { ", unless play goes on to another phase" } else { "" });
                ways.push(match when.map(|when| scope.claim(&when)) {
                    None => format!("The game ends after {phase}{unless}."),
                    Some(when) if self.has_moves(state) => {
                        format!("The game ends in {phase} as soon as {when}{unless}.")
                    }
                    Some(when) => format!("The game ends after {phase} if {when}{unless}."),
                });
            }
        }
        let sets = |id: PropertyId| move |step: &Step| matches!(step, Step::Assign(Assignment { target: Target::Property(own, _), .. }) if *own == id);
        let by = |sources: Vec<String>| (!sources.is_empty()).then(|| joined(sources, "or"));
        let ends = |step: &Step| match step {
            Step::RequestTransition(state) => state.as_constant().is_none_or(|own| own == StateId::END.into()),
            _ => false,
        };
        let leads_to_end = |id: &&OperationId| matches!(&book.code().acts[**id], Act::Shortcut { operation: OperationId::TRANSITION, arguments } if arguments[1].as_constant() == Some(StateId::END.into()));
        let moves = book.moves.iter().filter(leads_to_end).map(|&id| format!("the move “{}”", book.move_name(id)));
        ways.extend(
            by(self.sources_of(ends).into_iter().chain(moves).collect())
                .map(|by| format!("The game can be ended by {by}.")),
        );
        let has_other_ends = !ways.is_empty();
        ways.extend(
            by(self.sources_of(sets(PropertyId::HAS_WON)))
                .map(|by| format!("The game ends as soon as a player wins, which comes about by {by}.")),
        );
        let last = match (schema.most_players, schema.teams.is_empty()) {
            (1, _) => "That ends the game.",
            (_, true) => "They take no more turns and cannot win, and the last player left wins.",
            _ => "They take no more turns, and the last team left wins.",
        };
        ways.extend(
            by(self.sources_of(sets(PropertyId::HAS_LOST))).map(|by| format!("A player can lose by {by}. {last}")),
        );
        if ways.is_empty() {
            ways.push("No rule ends the game.".to_owned());
        }
        let (mut blocks, steps) =
            (vec![Block::List(ways.iter().map(Line::new).collect())], self.steps_at(Moment::Start, StateId::END));
        if !steps.is_empty() {
            blocks.extend([Block::Paragraph("As the game ends:".to_owned()), Block::Steps(steps)]);
        }
        let winners = match &book.code().winners {
            Some(winners)
                if let ExprKind::Search { search: Search::Where, element, parts } = &winners.kind
                    && parts[0].kind == ExprKind::Global(Global::Players)
                    && parts[1].registers() & element.bit() == 0 =>
            {
                let who = if schema.most_players == 1 { "you win" } else { "everyone wins" };
                format!("{who} if {}, and otherwise nobody does", scope.claim(&parts[1]))
            }
            Some(winners) => format!("the winners, if there are any, are {}", scope.say(winners)),
            None if schema.most_players == 1 || !book.simplifier.varies(PropertyId::SCORE) => {
                "all who have not lost win".to_owned()
            }
            None => format!(
                "the {} Score wins, and those who tie share the win",
                if schema.lowest_wins { "lowest" } else { "highest" }
            ),
        };
        let can_win =
            !self.sources_of(sets(PropertyId::HAS_WON)).is_empty() || book.simplifier.varies(PropertyId::HAS_LOST);
        if has_other_ends {
            blocks.push(Block::Paragraph(sentence(&format!(
                "{}{winners}",
                if can_win { "if nobody has won yet, " } else { "" }
            ))));
        }
        blocks
    }
}
