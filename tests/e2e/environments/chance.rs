//! Chance as explicit outcomes.

use super::*;

fn open(game: &Game) -> State {
    environment(game, |own| (own.explicit_chance, own.perfect_recall) = (true, true)).start(0).unwrap()
}

/// Visits the whole tree, with the probability of chance's part in reaching each node.
fn walk(state: &State, reach: f64, visit: &mut impl FnMut(&State, f64)) {
    visit(state, reach);
    for (action, odds) in state.legal_actions().map(|id| (id, 1.0)).chain(state.chance_outcomes()) {
        let mut child = state.clone();
        child.apply(action).unwrap();
        walk(&child, reach * odds, visit);
    }
}

fn scored(effect: &str) -> Game {
    from_text(&format!(
        "define game \"Luck\" for 1 player.\ndefine property Card.Worth (Number) = 0.\ndefine zone Pile, hidden.
define operation Tick(Originator (Player)).
define state Main.\ndefine transition Start to Main.
Card (2):\n    Name: Cat\n    Worth: 1\nCard:\n    Name: Dog\n    Worth: 2\nCard:\n    Name: Ox\n    Worth: 5
after Tick(_) at step 1 then P1.Score = P1.Score * 10 + 1.\nafter Tick(_) at step 1 then P1.Score = P1.Score * 10 + 2.
after Transition(_, Main) then\n    move Input.Deck to State.General.Pile.\n    {effect}
    transition to Over.\ndefine state Over.\ndefine transition Main to Over.\ndefine transition Over to End when true."
    ))
}

/// Each score, with its probability in 360ths.
fn odds_of(effect: &str) -> Vec<(i64, i64)> {
    let mut odds = BTreeMap::<i64, f64>::new();
    walk(&open(&scored(effect)), 1.0, &mut |state, reach| {
        if state.turn() == Turn::Finished {
            *odds.entry(state.rewards()[0] as i64).or_default() += reach;
        }
    });
    odds.into_iter().map(|(score, odds)| (score, (odds * 360.0).round() as i64)).collect()
}

#[test]
fn each_kind_of_chance_has_its_exact_odds() {
    let top = "P1.Score = State.General.Pile.Top.Worth.";
    assert_eq!(odds_of(&format!("shuffle State.General.Pile. {top}")), [(1, 180), (2, 90), (5, 90)]);
    assert_eq!(
        odds_of("P1 picks Card at random in State.General.Pile. P1.Score = Card.Worth."),
        [(1, 180), (2, 90), (5, 90)]
    );
    assert_eq!(odds_of("let A = random 1 to 3. let B = random 1 to A. P1.Score = B."), [(1, 220), (2, 100), (3, 40)]);
    assert_eq!(odds_of("let A = random 4 to 4. P1.Score = A."), [(4, 360)]);
    assert_eq!(odds_of("Tick(P1)."), [(12, 180), (21, 180)]);
    // Its parts are of 3, but for the last.
    assert_eq!(odds_of("let A = random 1 to 2002. P1.Score = (A - 1) / 1001."), [(0, 180), (1, 180)]);
}

#[test]
fn the_widest_roll_is_narrowed_in_a_few_nodes() {
    let (mut state, mut texts) =
        (open(&scored("let A = random -9000000000000000000 to 9000000000000000000. P1.Score = A.")), Vec::new());
    while let Some(&(last, _)) = state.chance_outcomes().last() {
        assert!((state.chance_outcomes().iter().map(|(_, odds)| odds).sum::<f64>() - 1.0).abs() < 1e-9);
        texts.push(state.action_text(last).unwrap());
        state.apply(last).unwrap();
    }
    assert_eq!((texts.len(), &*texts[texts.len() - 1], state.rewards()[0]), (7, "9000000000000000000 is rolled", 9e18));
}

#[test]
fn leduc_has_its_936_information_states() {
    let (mut seen, mut total) = (BTreeMap::new(), 0.0);
    walk(&open(&Game::load("leduc").unwrap()), 1.0, &mut |state, reach| {
        if let Turn::Seat(seat) = state.turn() {
            let legal: Vec<u32> = state.legal_actions().collect();
            assert_eq!(*seen.entry(state.information_state(seat).unwrap()).or_insert_with(|| legal.clone()), legal);
            total += if state.history().len() == 5 { reach } else { 0.0 };
        }
    });
    assert!(seen.len() == 936 && (total - 1.0).abs() < 1e-9, "{} and {total}", seen.len());
}

#[test]
fn with_explicit_chance_the_seed_decides_nothing() {
    let mut nodes = 0;
    for game in example_games().chain(language_games()) {
        let explicit = environment(&game, |own| (own.explicit_chance, own.max_decisions) = (true, 30));
        let (Ok(mut first), Ok(mut second), mut dice) = (explicit.start(1), explicit.start(2), RandomBot::new(0))
        else {
            continue;
        };
        for _ in 0..400 {
            let Some(action) = any_action(&first, &mut dice) else { break };
            nodes += usize::from(first.turn() == Turn::Chance);
            assert!(first.chance_outcomes().iter().all(|(id, _)| (*id as usize) < Environment::MOST_OUTCOMES));
            assert_eq!(first.apply(action).is_ok(), second.apply(action).is_ok());
            assert_eq!(
                (first.turn(), first.chance_outcomes()),
                (second.turn(), second.chance_outcomes()),
                "{}",
                game.name()
            );
        }
        assert_eq!(first.table_text(None).unwrap(), second.table_text(None).unwrap(), "{}", game.name());
    }
    assert!(nodes > 1_000, "{nodes}");
}
