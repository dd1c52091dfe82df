//! Seeded play of every example: what a player reads is English, remedies work, and histories add up.

use cardlaw::{Error, Explanation, Game, Position, Status};
use cardlaw_solver::RandomBot;

use crate::support::*;

/// The first sign of the language's own spelling, or of broken English.
fn slip(text: &str) -> Option<String> {
    let letters: Vec<char> = text.chars().collect();
    let is_joined = |three: &&[char]| match **three {
        [a, '(', _] => a.is_alphanumeric(),
        [a, '.', b] => a.is_alphanumeric() && b.is_alphabetic(),
        [a, b, _] => a.is_lowercase() && b.is_uppercase(),
        _ => false,
    };
    let marks = ["`", "_", "[", "{", "\"", "*", " > ", " < ", "=", "std.", " true", " false", "  ", " .", ": ."];
    let words = ["you is ", "you has ", "you's", "an Unit", " is empty is", "is now empty", "the the "];
    let found = marks.iter().chain(&words).find(|mark| text.contains(**mark)).map(|mark| (*mark).to_owned());
    found.or_else(|| letters.windows(3).find(is_joined).map(String::from_iter))
}

fn assert_is_english(answer: &Explanation) {
    let remedies = answer.remedies.iter().map(|remedy| &remedy.message);
    for text in [&answer.plain].into_iter().chain(remedies).chain(answer.history.iter().map(|own| &own.message)) {
        assert_eq!(slip(text), None, "{}: {text}", answer.text);
    }
}

/// Gives how many remedies had moves to make.
fn assert_remedies_work(position: &Position, answer: &Explanation) -> usize {
    for remedy in &answer.remedies {
        let mut fork = position.clone();
        for text in remedy.moves.iter().chain(remedy.instead.as_ref().or(remedy.moves.first().and(Some(&answer.text))))
        {
            fork.play(text).unwrap_or_else(|error| panic!("{}: {}\n{error}", answer.text, remedy.message));
        }
    }
    answer.remedies.iter().filter(|remedy| !remedy.moves.is_empty()).count()
}

/// A move that was listed before, by whoever decides now, and perhaps of another card.
fn stray_move(seen: &[String], seat: usize, bot: &mut RandomBot) -> String {
    let mut recent = || &seen[seen.len() - 1 - bot.choose(seen.len().min(60))];
    let (text, other) = (recent(), recent());
    let mut parts: Vec<String> = text.trim_end_matches(')').split(", ").map(str::to_owned).collect();
    parts[0] = format!("{}(P{}", text.split('(').next().unwrap(), seat + 1);
    if let (Some(own), Some(card)) = (parts.get_mut(1).filter(|own| own.starts_with('"')), other.split('"').nth(1)) {
        *own = format!("\"{card}\"");
    }
    parts.join(", ") + ")"
}

#[test]
fn a_player_reads_no_source_and_every_remedy_works() {
    let (mut refusals, mut runs, mut stories) = (0, 0, 0);
    for (seed, example) in (0..).zip(examples()) {
        let game = Game::load(&example).unwrap();
        let listed = run(&["rules", &example, "--json"]).json();
        let rules: Vec<&str> =
            listed["rules"].as_array().unwrap().iter().filter_map(|rule| rule["rule"].as_str()).collect();
        let (mut position, mut bot) = (game.start(*game.players().start(), seed).unwrap(), RandomBot::new(seed));
        let mut seen = Vec::new();
        for step in 0..150 {
            let Status::Deciding(seat) = position.status() else { break };
            seen.extend(position.legal_moves().into_iter().map(|legal| legal.text));
            let mut questions = vec![stray_move(&seen, seat, &mut bot), stray_move(&seen, seat, &mut bot)];
            if step % 10 == 5 {
                questions.extend(questions[0].split('"').nth(1).map(str::to_owned));
                questions.extend(rules.get(bot.choose(rules.len().max(1))).map(|rule| (*rule).to_owned()));
                questions.extend([format!("line {}", 1 + bot.choose(step)), "P1.Score".to_owned()]);
            }
            for question in questions {
                let answer = match position.why_as(seat, &question) {
                    Err(Error::Request(_)) => continue,
                    answer => answer.unwrap(),
                };
                assert_is_english(&answer);
                runs += assert_remedies_work(&position, &answer);
                refusals += usize::from(!answer.legal && !answer.plain.is_empty());
                stories += answer.history.len();
            }
            play_at_random(&mut position, &mut bot);
        }
        for line in position.view(0).unwrap()["log"].as_array().unwrap().iter().map(|line| line.as_str().unwrap()) {
            assert_eq!(slip(line), None, "{example}: {line}");
        }
    }
    assert!(
        refusals > 1_000 && runs > 20 && stories > 500,
        "{refusals} refusals, {runs} runs and {stories} happenings"
    );
}

#[test]
fn the_changes_to_a_score_lead_from_its_start_to_its_end() {
    let mut changes = 0;
    for (seed, example) in (0..).zip(examples()) {
        let game = Game::load(&example).unwrap();
        let (mut position, mut bot) = (game.start(*game.players().start(), seed).unwrap(), RandomBot::new(seed));
        (0..400).map_while(|_| play_at_random(&mut position, &mut bot)).for_each(drop);
        let (answer, mut score) = (position.why("P1.Score").unwrap(), 0.0);
        for change in &answer.history {
            let [from, to] = [&change.from, &change.to].map(|value| value.as_ref().unwrap().parse::<f64>().unwrap());
            assert!(from == score && to != from, "{example}: {answer}");
            (score, changes) = (to, changes + 1);
        }
        assert!((score - position.exact_scores()[0]).abs() < 0.01, "{example}: {answer}");
        assert_is_english(&position.why("P1.HasWon").unwrap());
    }
    assert!(changes > 20, "only {changes} changes were told");
}

#[test]
fn play_answers_in_a_players_words_and_has_the_rest_a_step_away() {
    let typed = "play broken arm\nmore\nlog\nwhy line 1\n";
    let folder = tempfile::tempdir().unwrap();
    let screen = run_in(folder.path(), &["play", "monster-lab", "--scenario", "A busy turn"], typed).out;
    let (first, rest) = screen.split_once("P1> more").unwrap();
    assert!(
        first.contains("One Thing a turn: you already chose to play Iron Bar") && !first.contains("game.law"),
        "{first}"
    );
    assert!(
        rest.contains("monster-lab/game.law") && rest.contains("  1  P1 plays") && rest.contains("own choice"),
        "{rest}"
    );
}
