//! Legality read straight off the language reference, with no index, sieve, cache or Datalog, and compared with the
//! solver on random play of every example and acceptance game. Only conditions, layers and the trying of costs are shared.

mod clues;
mod rulebook;
mod twins;
mod watching;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cardlaw_lang::Request;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::source::{SourceFile, Sources, Unreadable};

use crate::play::run_scenario;
use crate::position::{Position, Setup, Solver};
use crate::state::{Action, Asking, Instance, RandomBot, Source};
use crate::vm::{EvalContext, Game, Meter};
use crate::watch::Evaluator;

fn project() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

struct Disk;

impl Sources for Disk {
    fn file(&self, path: &str, importer: Option<&str>) -> Result<SourceFile, Unreadable> {
        let path = importer.map_or(PathBuf::from(path), |importer| Path::new(importer).with_file_name(path));
        let key = path.canonicalize().unwrap().display().to_string();
        #[expect(clippy::disallowed_methods, reason = "the tests read games, though the crate reads no file")]
        let bytes = fs::read(&key).unwrap();
        // Some of the language tests' sheets are saved as Excel saves them.
        let encoding = if str::from_utf8(&bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
        Ok(SourceFile { name: key.clone(), text: encoding.decode(&bytes).0.into(), key, guess: None })
    }

    fn bundle(&self, name: &str) -> Option<SourceFile> {
        self.file(project().join(format!("stdlib/{name}.law")).to_str()?, None).ok()
    }

    fn bundle_names(&self) -> Vec<String> {
        Vec::new()
    }
}

/// Every rule in force, in the order of preferences.
fn instances(context: EvalContext) -> Vec<Instance> {
    let EvalContext { game, world, .. } = context;
    let mut items: Vec<ItemId> = world.items(game).collect();
    items.sort_by_key(|&item| (!world.is_in_play(game, item), world.since(item)));
    let sources = [Source::Game].into_iter().chain(items.into_iter().map(Source::Card));
    let sources = sources.chain(world.added.iter().map(|added| Source::Added(added.serial)));
    let applies = |source: Source, rule: &Rule| match (source, rule.home) {
        (Source::Game, Home::Game | Home::BuiltIn(_)) => true,
        (Source::Card(item), Home::Card(card, reach)) => {
            context.text_of(item) == Some(card) && (reach != Reach::InPlay || world.is_in_play(game, item))
        }
        (Source::Added(serial), Home::Added(addition)) => world.added(serial).unwrap().addition == addition,
        _ => false,
    };
    let of = |source: Source| {
        game.code()
            .rules
            .iter()
            .filter(move |(_, rule)| applies(source, rule))
            .map(move |(rule, _)| Instance { rule, source })
    };
    sources.flat_map(of).collect()
}

fn legal_moves(position: &Position) -> BTreeSet<Action> {
    let meter = Meter::default();
    let (context, code) = (position.context(&meter), position.game.code());
    let instances = instances(context);
    let kind = |instance: &Instance| code.rules[instance.rule].kind;
    let matches = |instance: &Instance, action: &Action| {
        let rule = &code.rules[instance.rule];
        context.chain(*action).iter().filter(|link| link.operation == rule.operation).any(|link| {
            let mut eval = Evaluator::new(context);
            eval.load(Register(0), &link.arguments);
            eval.stand_for(*instance);
            rule.cause != Some(Cause::Effect)
                && eval.holds(&rule.about)
                && !rule.demand.as_ref().is_some_and(|demand| eval.holds(demand))
        })
    };
    let binds = |instance: &Instance, action: &Action| {
        let lifts = |other: &Instance| {
            matches!(kind(other), RuleKind::Exemption(name) if code.rules[instance.rule].names.contains(&name))
                && matches(other, action)
        };
        matches(instance, action) && !instances.iter().any(lifts)
    };
    let is_permitted = |action: &Action| {
        instances.iter().any(|instance| kind(instance) == RuleKind::Permission && matches(instance, action))
    };
    let is_blocked = |action: &Action| {
        instances.iter().any(|instance| {
            matches!(kind(instance), RuleKind::Prohibition | RuleKind::Requirement) && binds(instance, action)
        })
    };

    let is_possible = |action: &Action| {
        let ([.., source, destination, _], schema) =
            (action.arguments.map(|value| value.zone()), position.game.schema());
        action.moved().is_none_or(|card| {
            let is_there = source.is_some_and(|source| position.contents(source).any(|item| item == card));
            is_there
                && destination
                    .is_some_and(|zone| zone != position.location(card) && schema.zones[zone].leaves == [zone])
        })
    };

    if let Some(open) = position.state.question.as_ref().filter(|open| matches!(open.asking, Asking::Order)) {
        return open.candidates.iter().map(|&value| position.template(OperationId::PICK).with(1, value)).collect();
    }
    let is_paid = |action: &Action| {
        let is_dead_end = position.state.question.as_ref().is_some_and(|open| open.dead_end(action).is_some());
        !is_dead_end && context.shortfall(&context.chain(*action)).is_none()
    };
    let mut legal = BTreeSet::new();
    for operation in code.acts.ids().filter(|&operation| !code.has_shortcuts(operation)) {
        let template = position.template(operation);
        let mut moves = match (position.state.question.as_ref().map(|open| (open.asking, &open.candidates)), operation)
        {
            (Some((Asking::Pick { .. }, candidates)), OperationId::PICK) => {
                candidates.iter().map(|&value| template.with(1, value)).collect()
            }
            (Some((Asking::Pick { may_finish: true, .. }, _)), OperationId::DONE) => vec![template],
            (Some((Asking::Offer, _)), OperationId::ACCEPT | OperationId::DECLINE) => vec![template],
            (None, _) if position.phase() != StateId::END && !operation.belongs_to_effects() => position
                .every_attempt(operation)
                .into_iter()
                .filter(|action| is_permitted(action) && !context.has_nothing_to_move(&context.chain(*action)))
                .collect(),
            _ => Vec::new(),
        };
        moves.retain(|action| !is_blocked(action) && context.chain(*action).iter().all(is_possible) && is_paid(action));
        for preference in instances.iter().filter(|instance| kind(instance) == RuleKind::Preference) {
            if !moves.iter().all(|action| binds(preference, action)) {
                moves.retain(|action| !binds(preference, action));
            }
        }
        legal.extend(moves);
    }
    legal
}

fn assert_each_card_is_in_one_zone(position: &Position) {
    let schema = position.game.schema();
    let zones = schema.zones.ids().filter(|&zone| schema.is_leaf(zone) && Some(zone) != schema.outside);
    let mut placed: Vec<_> = zones.flat_map(|zone| position.contents(zone).map(move |item| (item, zone))).collect();
    let mut located: Vec<_> =
        position.state.world.items(&position.game).map(|item| (item, position.location(item))).collect();
    placed.sort();
    located.sort();
    assert_eq!(placed, located);
}

/// Gives the number of decisions compared.
fn compare_from(
    mut position: Position,
    solver: &mut Solver,
    seed: u64,
    most: usize,
    twins_played: &mut usize,
) -> usize {
    let (mut bot, mut uncached, forgetful) = (RandomBot::new(seed), position.clone(), &mut Solver::without_cache());
    for decision in 0..most {
        assert_each_card_is_in_one_zone(&position);
        assert_eq!(position.moves(), uncached.moves());
        let (legal, title) = (legal_moves(&position), &position.game.schema().title);
        assert!(position.moves().iter().all(|listed| legal.contains(listed)), "{title}, seed {seed}");
        let merged: Vec<&Action> = legal.iter().filter(|action| !position.moves().contains(action)).collect();
        for &action in &merged {
            assert!(
                twins::alike(&position, action).next().is_some(),
                "{title}: {} is not listed",
                position.move_text(action)
            );
        }
        if !merged.is_empty() {
            let action = merged[bot.choose(merged.len())];
            let is_stood_for =
                twins::alike(&position, action).any(|listed| twins::play_alike(&position, [*action, listed], solver));
            assert!(is_stood_for, "{title}: no listed move does what {} does", position.move_text(action));
            *twins_played += 1;
        }
        if position.moves().is_empty() {
            return decision;
        }
        let action = position.moves()[bot.choose(position.moves().len())];
        position.play(solver, action);
        uncached.play(forgetful, action);
    }
    most
}

fn children(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

fn load(file: PathBuf) -> Option<(String, Arc<Game>)> {
    let (text, root) = (fs::read_to_string(&file).ok()?, file.display().to_string());
    let is_game = text.contains("define game") || cardlaw_lang::syntax::has_scenario(&text);
    let request = Request { root: root.clone(), ..Request::default() };
    is_game.then(|| (root, Game::new(cardlaw_lang::load(&Disk, &request).unwrap()).unwrap()))
}

fn games_in(folder: PathBuf) -> impl Iterator<Item = (String, Arc<Game>)> {
    children(folder).filter_map(load)
}

#[test]
fn random_play_agrees_with_a_naive_reading_with_or_without_the_cache_and_loses_no_card() {
    let folders = children(project().join("examples")).chain([project().join("tests/acceptance")]);
    let (mut decisions, twins) = (0, &mut 0);
    let listings =
        ["copies", "number_moves", "whole_loops"].map(|name| project().join(format!("tests/language/{name}.law")));
    for (_, game) in folders.flat_map(games_in).chain(listings.into_iter().filter_map(load)) {
        let solver = &mut Solver::default();
        for players in game.schema().fewest_players..=game.schema().most_players {
            decisions += compare_from(
                Position::start(&game, &Setup::new(players, players as u64), solver),
                solver,
                1,
                400,
                twins,
            );
        }
        for scenario in &game.code().scenarios {
            decisions +=
                compare_from(run_scenario(&game, scenario, solver, &mut Vec::new()).unwrap(), solver, 2, 6, twins);
        }
    }
    assert!(decisions > 1_000 && *twins > 100, "only {decisions} decisions and {twins} twins were compared");
}
