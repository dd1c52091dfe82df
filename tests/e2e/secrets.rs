//! A seat learns nothing that it has not seen, and remembers what it has.

use cardlaw::{Game, Position, Status};
use cardlaw_solver::RandomBot;
use serde_json::{Value, json};

use crate::support::*;

/// All that a seat can get out of a position: its view, its moves, and the answer to each of these attempts.
fn told(position: &mut Position, seat: usize, attempts: &[String]) -> Value {
    let moves = (position.status() == Status::Deciding(seat)).then(|| position.legal_moves());
    let answers: Vec<String> = attempts
        .iter()
        .map(|text| position.why_as(seat, text).map_or_else(|error| error.to_string(), |answer| answer.to_string()))
        .collect();
    json!({ "view": position.view(seat).unwrap(), "moves": moves, "answers": answers })
}

fn swap_names(text: &str, a: &str, b: &str) -> String {
    let (a, b) = (format!("\"{a}\""), format!("\"{b}\""));
    text.split(&a).map(|part| part.replace(&b, &a)).collect::<Vec<_>>().join(&b)
}

/// Plays a game, then again with two cards that one seat never saw changed over. Gives the decisions compared.
fn compare_twins(game: &Game, cards: &[&str], first_deck: &[&str], seed: u64) -> usize {
    let (mut bot, mut deck, players) = (RandomBot::new(seed), cards.to_vec(), *game.players().start());
    (1..deck.len()).for_each(|last| deck.swap(last, bot.choose(last + 1)));
    let (seat, start) = (bot.choose(players), game.start_with_deck(players, seed, &deck).unwrap());
    let (mut first, mut seen, mut moves, length) = (start.clone(), String::new(), Vec::new(), 3 + bot.choose(30));
    // The end of a game may turn on hidden cards in plain sight of everyone, as a score does.
    while moves.len() < length && matches!(first.status(), Status::Deciding(_)) {
        seen += &first.view(seat).unwrap().to_string();
        moves.extend(play_at_random(&mut first, &mut bot));
    }
    // Where each seat has a deck of its own, a card can only change places within it.
    let is_swappable = |card: &str| first_deck.is_empty() || first_deck.contains(&card) == (seed.is_multiple_of(2));
    let unseen: Vec<usize> = (0..deck.len()).filter(|&at| !seen.contains(deck[at]) && is_swappable(deck[at])).collect();
    if unseen.len() < 2 {
        return 0;
    }
    // One from near the top, so that it is likely to be in a hand.
    let (a, b) = (unseen[bot.choose(unseen.len().min(6))], unseen[bot.choose(unseen.len())]);
    if deck[a] == deck[b] {
        return 0;
    }
    deck.swap(a, b);
    let (mut first, mut second) = (start, game.start_with_deck(players, seed, &deck).unwrap());
    for (compared, text) in moves.iter().enumerate() {
        // The rules may turn up the changed card, or show it by whose turn it is: the two of clubs leads.
        let view = second.view(seat).unwrap().to_string();
        let lies_open = |card: &str| view.contains(&format!("\"name\":\"{card}\",\"seen\":true"));
        // A hint is meant to tell of a hidden card.
        let hints = |position: &Position| {
            let log = position.view(seat).unwrap()["log"].as_array().unwrap().clone();
            log.into_iter().filter(|line| line.as_str().unwrap().contains(" points out ")).collect::<Vec<_>>()
        };
        if hints(&first) != hints(&second)
            || first.status() != second.status()
            || lies_open(deck[a])
            || lies_open(deck[b])
        {
            return compared;
        }
        let mut attempts: Vec<String> = (0..3).map(|_| moves[bot.choose(moves.len())].clone()).collect();
        for (attempt, card) in attempts.clone().iter().zip([deck[a], deck[b], deck[bot.choose(deck.len())]]) {
            let (operation, rest) = attempt.split_once('(').unwrap();
            let own = format!("{operation}(P{}{}", seat + 1, &rest[2..]);
            attempts.extend(own.split('"').nth(1).map(|named| own.replace(named, card)));
            attempts.extend([own, card.to_lowercase(), format!("\"{card}\".Location"), format!("\"{card}\".Type")]);
            attempts.push(format!("{operation} {card} p{} hand", 1 + (seat + 1) % players));
        }
        // An answer looks for remedies, which is slow, so the questions come at every fifth decision.
        attempts.retain(|_| (compared as u64 + seed).is_multiple_of(5));
        assert_eq!(
            told(&mut first, seat, &attempts),
            told(&mut second, seat, &attempts),
            "{}, seed {seed}",
            game.name()
        );
        first.play(text).unwrap();
        if second.play(&swap_names(text, deck[a], deck[b])).is_err() {
            return compared;
        }
    }
    moves.len()
}

#[test]
fn two_games_that_differ_only_in_unseen_cards_are_the_same_to_a_seat() {
    for example in examples() {
        let query = |condition: &str| {
            serde_json::from_str(&run(&["query", &example, condition, "--json"]).out)
                .unwrap_or(json!({ "bindings": [] }))
        };
        let has_own_decks = example.ends_with("battler") || example.ends_with("builder");
        // How a card refuses to be drawn is the colony's own rule, and shows.
        let shuffled = if example.ends_with("colony") {
            "X.IsDrawable and not X.IsPermanent and not X.StartsAside"
        } else if has_own_decks {
            "X.Controller is P1"
        } else {
            "X.Location is not empty"
        };
        let (all, first_deck) = (query(shuffled), query("X.Deck.Position is 1"));
        let [cards, first_deck] = [&all, &first_deck].map(|rows| {
            rows["bindings"].as_array().unwrap().iter().map(|row| row["X"].as_str().unwrap()).collect::<Vec<_>>()
        });
        let game = Game::load(&example).unwrap();
        let lengths: Vec<usize> = (0..25).map(|seed| compare_twins(&game, &cards, &first_deck, seed)).collect();
        let (twins, decisions) = (lengths.iter().filter(|length| **length > 0).count(), lengths.iter().sum::<usize>());
        // Ambush hides nothing. In the builder and the draft, a seat soon sees a copy of every card.
        assert!(
            twins >= 10 && decisions > 50 || ["ambush", "builder", "draft"].iter().any(|own| example.ends_with(own)),
            "{example}: {twins} twins, {decisions} decisions"
        );
    }
}

/// P1 is dealt the first and third cards, and P2 moves first.
fn after(deck: &[&str], moves: &[&str]) -> Position {
    let game = Game::load(root().join("tests/secrets").to_str().unwrap()).unwrap();
    let mut position = game.start_with_deck(2, 0, deck).unwrap();
    moves.iter().for_each(|text| position.play(text).unwrap());
    position
}

fn known(position: &Position, seat: usize, zone: &str) -> Vec<String> {
    let view = position.view(seat).unwrap();
    view.pointer(zone).unwrap()["cards"]
        .as_array()
        .unwrap()
        .iter()
        .map(|card| card["name"].as_str().unwrap().to_owned())
        .collect()
}

const DRAW: &str = "/zones/0";
const SECOND_HAND: &str = "/seats/1/zones/0";

#[test]
fn neither_the_words_of_why_nor_its_choice_of_rules_gives_a_card_away() {
    let attempts: Vec<String> = (1..=6)
        .map(|level| format!("Dare(P1, {level})"))
        .chain(["ruby", "Draw(P1)", "Show(P2, \"Ruby\")"].map(str::to_owned))
        .collect();
    for deed in ["Scheme(P2)", "Bury(P2, \"@\")", "Lay(P2, \"@\")"] {
        let [mut rich, mut poor] = [["Ruby", "Pebble"], ["Pebble", "Ruby"]]
            .map(|[held, top]| after(&["Coin", held, "Coin", "Key", top], &[&deed.replace('@', held), "Wait(P2)"]));
        assert_eq!(told(&mut rich, 0, &attempts), told(&mut poor, 0, &attempts), "{deed}");
        let [to_designer, other] = [&mut rich, &mut poor]
            .map(|position| attempts.iter().map(|text| position.why(text).unwrap()).collect::<Vec<_>>());
        assert_ne!(to_designer, other);
        assert_eq!(rich.why_as(0, "Dare(P1, 2)").unwrap().reasons[0].rule.as_deref(), Some("Too daring"));
    }
}

#[test]
fn a_seen_card_is_lost_track_of_when_one_of_its_hand_is_played_face_down() {
    let (deck, there_and_back) = (["Coin", "Ruby", "Coin", "Key"], ["Show(P2, \"Ruby\")", "Fetch(P2, \"Ruby\")"]);
    assert_eq!(known(&after(&deck, &there_and_back), 0, SECOND_HAND), ["Ruby"]);
    let [ruby, key] =
        ["Bury(P2, \"Ruby\")", "Bury(P2, \"Key\")"].map(|last| after(&deck, &[&there_and_back[..], &[last]].concat()));
    assert_eq!(ruby.view(0).unwrap(), key.view(0).unwrap());
    assert!(known(&ruby, 0, SECOND_HAND).is_empty());
    assert_ne!(ruby.view(1).unwrap(), key.view(1).unwrap());
}

/// With priority and with a pick that may have no candidate.
#[test]
fn the_others_see_the_same_whether_or_not_a_player_holds_a_response() {
    let game = Game::load("duel").unwrap();
    let [mut armed, mut unarmed] = ["Scorch", "Ghoul"].map(|held| {
        let deck = [&["Meadow", "Parry", held, "Barrens"][..], &["Meadow"; 6], &["Barrens"; 6]].concat();
        let mut position = game.start_with_deck(2, 0, &deck).unwrap();
        let moves = [
            "decline",
            "decline",
            "pass",
            "pass",
            "pass",
            "pass",
            "pass",
            "pass",
            "pass",
            "pass",
            "play land barrens",
            "pass",
            "pass",
        ];
        moves.iter().for_each(|text| position.play(text).unwrap());
        position
    });
    assert_eq!(
        [&armed, &unarmed]
            .map(|position| (position.status(), position.legal_moves().iter().any(|legal| legal.operation == "Cast"))),
        [(Status::Deciding(1), true), (Status::Deciding(1), false)]
    );
    for _ in 0..4 {
        assert_eq!(armed.view(0).unwrap(), unarmed.view(0).unwrap());
        [&mut armed, &mut unarmed].into_iter().for_each(|position| position.play("pass").unwrap());
    }

    let asked = after(&["Coin", "Ruby", "Coin", "Key"], &["Challenge(P2)", "Done(P2)"]);
    let unasked = after(&["Coin", "Pebble", "Coin", "Key"], &["Challenge(P2)"]);
    assert_eq!(asked.view(0).unwrap(), unasked.view(0).unwrap());
}

#[test]
fn showing_a_copy_does_not_tell_whether_it_was_the_known_one() {
    let (deck, there_and_back) = (["Key", "Coin", "Ruby", "Coin"], ["Show(P2, \"Coin\")", "Fetch(P2, \"Coin\")"]);
    let [same, other] = ["Show(P2, \"Coin\" in P2.Hand #1)", "Show(P2, \"Coin\" in P2.Hand #2)"]
        .map(|last| after(&deck, &[&there_and_back[..], &[last]].concat()));
    assert_eq!(same.view(0).unwrap(), other.view(0).unwrap());
}

#[test]
fn a_look_is_remembered_through_a_draw_and_forgotten_at_a_shuffle() {
    let deck = ["Coin", "Coin", "Coin", "Coin", "Ruby", "Key"];
    let mut position = after(&deck, &["Wait(P2)", "Peek(P1)", "Wait(P1)", "Draw(P2)"]);
    assert_eq!([known(&position, 0, SECOND_HAND), known(&position, 0, DRAW)], [["Ruby"], ["Key"]]);
    assert!(known(&position, 1, DRAW).is_empty());
    position.play("Mix(P2)").unwrap();
    assert!(known(&position, 0, DRAW).is_empty());
}
