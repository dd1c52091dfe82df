//! `picks … such that`, against every subset written out.

use std::collections::BTreeSet;

use cardlaw::Game;
use cardlaw_solver::RandomBot;

use crate::support::*;

fn game(worths: &[usize], amount: &str, total: usize) -> Game {
    let cards: String =
        worths.iter().enumerate().map(|(at, worth)| format!("Card:\n    Name: C{at}\n    Worth: {worth}\n")).collect();
    let rules = format!(
        "define game \"Sums\" for 1 player.
define zone Table.
define property Card.Worth (Number) = 0.
define state Main.
define transition Start to Main.
after Transition(_, Main) then
    move Input.Deck to State.General.Table.
    P1 picks {amount} Cards in State.General.Table such that Cards.Sum(Card.Worth) is {total}.
    P1.Score = Cards.Sum(Card.Worth).
    P1.HasWon = true.
{cards}"
    );
    Game::load(game_folder(rules).path().to_str().unwrap()).unwrap()
}

#[test]
fn exactly_the_picks_that_can_be_completed_are_offered() {
    let amounts = [("3", 3..=3), ("2 or more", 2..=8), ("2 to 4", 2..=4), ("up to 3", 0..=3)];
    let (mut chance, mut decisions) = (RandomBot::new(5), 0);
    for (amount, sizes) in amounts.iter().cycle().take(80) {
        let (worths, total) = ([(); 8].map(|()| 1 + chance.choose(9)), 4 + chance.choose(20));
        let sum = |set: u32| (0..8).filter(|at| set >> at & 1 == 1).map(|at| worths[at]).sum::<usize>();
        let fitting: Vec<u32> =
            (0..256u32).filter(|&set| sizes.contains(&set.count_ones()) && sum(set) == total).collect();
        let (mut position, mut picked) = (game(&worths, amount, total).start(1, 0).unwrap(), 0u32);
        loop {
            let open = fitting.iter().filter(|&set| set & picked == picked).fold(0, |all, set| all | set) & !picked;
            let pick = |at: u32| format!("Pick(P1, \"C{at}\")");
            let mut expected: BTreeSet<String> = (0..8).filter(|at| open >> at & 1 == 1).map(pick).collect();
            expected.extend((open != 0 && fitting.contains(&picked)).then(|| "Done(P1)".to_owned()));
            assert_eq!(position.legal_moves().into_iter().map(|legal| legal.text).collect::<BTreeSet<_>>(), expected);
            let Some(text) = play_at_random(&mut position, &mut chance) else { break };
            decisions += 1;
            match (0..8).find(|&at| pick(at) == text) {
                Some(at) => picked |= 1 << at,
                None => break,
            }
        }
        assert_eq!(position.scores(), [if fitting.is_empty() { 0 } else { total as i64 }]);
    }
    assert!(decisions > 100);
}

#[test]
fn running_totals_rule_out_a_card_among_too_many_sets_to_try() {
    let mut worths = vec![1; 40];
    worths[39] = 100;
    let mut position = game(&worths, "1 or more", 2).start(1, 0).unwrap();
    assert_eq!(position.legal_moves().len(), 39);
    assert!(position.why("Pick(P1, \"C39\")").unwrap().reasons[0].message.contains("no set that fits holds C39"));
}

/// Nothing ever fits or pays, and no total shows that.
#[test]
fn why_the_log_and_simulate_all_say_when_a_search_gives_up() {
    for (picks, rest) in [
        ("1 or more Cards in State.General.Table such that Cards.Top is empty", ""),
        ("12 Cards in State.General.Table", "Originator.Mana -= 1 + Cards.Sum(Card.Worth)."),
    ] {
        let cards: String = (0..40).map(|at| format!("Card:\n    Name: C{at}\n    Worth: {at}\n")).collect();
        let folder = game_folder(format!(
            "define game \"Hopeless\" for 1 player.
define zone Table.
define property Card.Worth (Number) = 0.
define property Player.Mana (Number from 0) = 0.
define state Main.
define transition Start to Main.
after Transition(_, Main) then move Input.Deck to State.General.Table.
define operation Leave(Originator (Player)): Originator.HasWon = true.
define operation Pay(Originator (Player)):
    cost:
        Originator picks {picks}.
        {rest}
Pay(_) is allowed and Leave(_) is allowed.
{cards}"
        ));
        let ask = |command: &[&str]| run_in(folder.path(), command, "leave\n");
        let (why, played) = (ask(&["why", ".", "pay"]), ask(&["play", "."]));
        assert!(why.out.contains("the search gave up") && !why.out.contains("nothing fits"), "{}", why.out);
        assert!(played.out.contains("gave up"), "{}", played.out);
        let simulated = ask(&["simulate", ".", "--games", "1", "--json"]);
        assert!(simulated.err.contains("gave up in 1 game"), "{}", simulated.err);
        assert_eq!(simulated.json()["gave_up"][0]["count"], 1);
    }
}
