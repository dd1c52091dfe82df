//! Random rule sets, decided by the engine and by a model that shares no code with it.

use std::collections::BTreeSet;

use cardlaw::Game;
use cardlaw_solver::RandomBot;

use crate::support::game_folder;

const ZONES: [&str; 2] = ["Left", "Right"];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Allowed,
    NotAllowed,
    Necessary,
    NotAllowedIfAble,
    NecessaryIfAble,
    ExemptFrom(usize),
}

/// A card, and the zone that it is played to.
type Move = (usize, usize);

/// The cards played to each zone, and to both, oldest first.
#[derive(Default)]
struct Table {
    zones: [Vec<usize>; 2],
    played: Vec<usize>,
}

struct Condition {
    form: usize,
    number: usize,
}

struct Rule {
    kind: Kind,
    condition: Condition,
    name: usize,
    on_move: bool,
    /// The card that it is written on.
    card: Option<usize>,
}

fn rank(card: usize) -> usize {
    card % 7
}

impl Condition {
    fn text(&self) -> String {
        let n = self.number;
        match self.form {
            0 => format!("Card.Rank > {n}"),
            1 => format!("Card.Rank is not {n} and Destination.Name is Left"),
            2 => "Card.Rank is Destination.Top.Rank or Destination is empty".to_owned(),
            3 => format!("(Card.Rank + Destination.Count) % 3 is {}", n % 3),
            4 => "Card.Matches".to_owned(),
            5 => "not Destination.Contains(Other where Other.Rank is Card.Rank)".to_owned(),
            _ => format!("Card.Type is Odd or State.History.Count(Play(_, Card.Rank < {n}, _)) > 2"),
        }
    }

    fn holds(&self, table: &Table, (card, zone): Move) -> bool {
        let (n, pile) = (self.number, &table.zones[zone]);
        match self.form {
            0 => rank(card) > n,
            1 => rank(card) != n && zone == 0,
            2 => pile.last().is_none_or(|&top| rank(top) == rank(card)),
            3 => (rank(card) + pile.len()) % 3 == n % 3,
            4 => table.zones[1].first().is_some_and(|&bottom| rank(bottom) == rank(card)),
            5 => !pile.iter().any(|&other| rank(other) == rank(card)),
            _ => rank(card) % 2 == 1 || table.played.iter().filter(|&&earlier| rank(earlier) < n).count() > 2,
        }
    }
}

impl Rule {
    fn random(dice: &mut RandomBot, cards: usize) -> Rule {
        let kinds = [
            Kind::Allowed,
            Kind::NotAllowed,
            Kind::Necessary,
            Kind::NotAllowedIfAble,
            Kind::NecessaryIfAble,
            Kind::NecessaryIfAble,
        ];
        let kind = kinds.get(dice.choose(8)).copied().unwrap_or(Kind::ExemptFrom(dice.choose(3)));
        let condition = Condition { form: dice.choose(7), number: dice.choose(7) };
        Rule {
            kind,
            condition,
            name: dice.choose(3),
            on_move: dice.choose(3) == 0,
            card: (dice.choose(3) == 0).then(|| dice.choose(cards)),
        }
    }

    fn text(&self) -> String {
        let verdict = match self.kind {
            Kind::Allowed => "is allowed".to_owned(),
            Kind::NotAllowed => "is not allowed".to_owned(),
            Kind::Necessary => "is necessary".to_owned(),
            Kind::NotAllowedIfAble => "is not allowed if able".to_owned(),
            Kind::NecessaryIfAble => "is necessary if able".to_owned(),
            Kind::ExemptFrom(name) => format!("is exempt from \"R{name}\""),
        };
        let pattern = if self.on_move { "Move(_, _, _, _, _)" } else { "Play(_, _, _)" };
        format!("rule \"R{}\": {pattern} where {} by choice {verdict}.\n", self.name, self.condition.text())
    }
}

fn source(cards: usize, rules: &[Rule]) -> String {
    let mut text = "define game \"Random\" for 1 player.
define zone Hand for each Player. define zone Left, in play. define zone Right, in play.
define property Card.Rank (Number) = 0.
define property Card.Matches (Boolean) is Card.Rank is State.General.Right.Bottom.Rank.
if Card.Rank % 2 is 1 then Card.Type is Odd.
define operation Play(Originator (Player), Card (Item), Destination (CardGroup))
    is Move(Originator, Card, empty, Originator.Hand, Destination).
define state Main. define transition Start to Main.
after Transition(_, Main) then move Input.Deck to P1.Hand.
Play(_, Card.Rank < 5, _) is allowed.
Play(_, _, Input.Deck) is not allowed.
rule \"R0\": rule \"R1\": rule \"R2\": Shuffle(_, _) is not allowed.\n"
        .to_owned();
    text.extend(rules.iter().filter(|rule| rule.card.is_none()).map(Rule::text));
    for card in 0..cards {
        text += &format!("Card:\n    Name: C{card}\n    Rank: {}\n", rank(card));
        text.extend(
            rules.iter().filter(|rule| rule.card == Some(card)).map(|rule| format!("    Rules: {}", rule.text())),
        );
    }
    text
}

fn legal_moves(cards: usize, rules: &[Rule], table: &Table) -> Vec<Move> {
    let homes = [None].into_iter().chain(table.played.iter().copied().map(Some));
    let in_force: Vec<&Rule> = homes.flat_map(|home| rules.iter().filter(move |rule| rule.card == home)).collect();
    let matches =
        |kind: Kind, action: Move| in_force.iter().any(|rule| rule.kind == kind && rule.condition.holds(table, action));
    let breaks = |rule: &Rule, action: Move| {
        let is_demand = matches!(rule.kind, Kind::Necessary | Kind::NecessaryIfAble);
        rule.condition.holds(table, action) != is_demand && !matches(Kind::ExemptFrom(rule.name), action)
    };
    let mut moves: Vec<Move> =
        (0..cards).filter(|card| !table.played.contains(card)).flat_map(|card| [(card, 0), (card, 1)]).collect();
    moves.retain(|&action| rank(action.0) < 5 || matches(Kind::Allowed, action));
    moves.retain(|&action| {
        !in_force.iter().any(|rule| matches!(rule.kind, Kind::NotAllowed | Kind::Necessary) && breaks(rule, action))
    });
    for preference in in_force.iter().filter(|rule| matches!(rule.kind, Kind::NotAllowedIfAble | Kind::NecessaryIfAble))
    {
        if !moves.iter().all(|&action| breaks(preference, action)) {
            moves.retain(|&action| !breaks(preference, action));
        }
    }
    moves
}

fn written((card, zone): Move) -> String {
    format!("Play(P1, \"C{card}\", State.General.{})", ZONES[zone])
}

#[test]
fn random_rule_sets_give_the_moves_that_a_naive_model_does() {
    let mut decisions = 0;
    for seed in 0..300 {
        let dice = &mut RandomBot::new(seed);
        // Past 128 cards, candidates are spread over lanes differently.
        let cards = if seed % 10 == 0 { 300 } else { 14 };
        let rules: Vec<Rule> = (0..3 + dice.choose(6)).map(|_| Rule::random(dice, cards)).collect();
        let text = source(cards, &rules);
        let mut position = Game::load(game_folder(&text).path().to_str().unwrap()).unwrap().start(1, seed).unwrap();
        let mut table = Table::default();
        for _ in 0..14 {
            let expected = legal_moves(cards, &rules, &table);
            let listed: BTreeSet<String> = position.legal_moves().into_iter().map(|legal| legal.text).collect();
            assert_eq!(
                listed,
                expected.iter().copied().map(written).collect(),
                "seed {seed}, after {:?}\n{text}",
                table.played
            );
            let probe = (dice.choose(cards), dice.choose(2));
            assert_eq!(position.why(&written(probe)).unwrap().legal, expected.contains(&probe), "seed {seed}\n{text}");
            let Some(&(card, zone)) = expected.get(dice.choose(expected.len())) else { break };
            position.play(&written((card, zone))).unwrap();
            table.zones[zone].push(card);
            table.played.push(card);
            decisions += 1;
        }
    }
    assert!(decisions > 1_500, "only {decisions} decisions were compared");
}
