//! Random nested searches come to the same in compiled code as in the evaluator that `why` and `expect` use.

use cardlaw_solver::RandomBot;

use crate::support::{assert_scenarios_pass, game_folder};

const CARDS: usize = 7;
const VALUES: usize = 30;

struct Writer {
    dice: RandomBot,
    /// The names of cards that are bound here.
    names: Vec<String>,
}

impl Writer {
    fn one_of(&mut self, choices: &[&str]) -> String {
        choices[self.dice.choose(choices.len())].to_owned()
    }

    fn naming(&mut self, name: &str, write: impl FnOnce(&mut Self) -> String) -> String {
        self.names.push(name.to_owned());
        let text = write(self);
        self.names.pop();
        text
    }

    /// Mostly the innermost name, as rules are written.
    fn card(&mut self, depth: usize) -> String {
        match (self.dice.choose(8), self.names.len()) {
            (0..=3, count @ 1..) => self.names[count - 1].clone(),
            (4 | 5, count @ 1..) => self.names[self.dice.choose(count)].clone(),
            (6, _) if depth > 0 => self.ranking(&["Highest", "Lowest"], depth - 1),
            (_, _) => format!("{}.{}", self.list(depth.saturating_sub(1)), self.one_of(&["Top", "Bottom"])),
        }
    }

    fn list(&mut self, depth: usize) -> String {
        match self.dice.choose(9) {
            6 if depth > 0 => format!("({} {} {})", self.list(depth - 1), self.one_of(&["+", "-"]), self.list(0)),
            7 if depth > 0 => self.ranking(&["Sorted"], depth - 1) + &self.one_of(&["", ".Reversed"]),
            8 if depth > 0 => {
                self.sets(depth - 1) + &self.one_of(&[".Top", ".At(2)", ".Highest(Set.Count)", ".Lowest(Total(Set))"])
            }
            0 | 1 if depth > 0 => {
                format!("({} where {})", self.list(depth - 1), self.naming("Card", |this| this.test(depth - 1)))
            }
            _ => self.one_of(&["P1.Hand", "P2.Hand", "*.Hand", "ActivePlayer.Next.Hand", "P1.Spare", "State.Marked"]),
        }
    }

    fn sets(&mut self, depth: usize) -> String {
        match self.dice.choose(2) {
            0 => self.ranking(&["Groups"], depth),
            _ => format!("{}.Subsets({})", self.list(0), self.dice.choose(3)),
        }
    }

    fn ranking(&mut self, kinds: &[&str], depth: usize) -> String {
        format!("{}.{}({})", self.list(depth), self.one_of(kinds), self.naming("Card", |this| this.number(depth)))
    }

    fn search(&mut self, kind: &str, depth: usize) -> String {
        let name = format!("Other{}", self.names.len());
        format!("{}.{kind}({name} where {})", self.list(depth), self.naming(&name, |this| this.test(depth)))
    }

    fn number(&mut self, depth: usize) -> String {
        match self.dice.choose(if depth == 0 { 5 } else { 14 }) {
            10 => format!("Total({})", self.list(depth - 1)),
            11 => format!("Min({}, {})", self.number(depth - 1), self.number(0)),
            12 => self.sets(depth - 1) + &self.one_of(&[".Count", ".Max(Set.Sum(Card.Wear))", ".Count(Set.Count > 1)"]),
            13 => format!("{}.Depth", self.card(depth - 1)),
            0 => self.one_of(&["1", "2", "State.Bound", "ActivePlayer.Bound", "P2.Bound", "P1.Hand.Count"]),
            1..=4 => format!("{}.{}", self.card(depth), self.one_of(&["Size", "Wear", "Might", "Heft"])),
            5 => self.search("Count", depth - 1),
            6 | 7 => self.ranking(&["Sum", "Min", "Max"], depth - 1),
            8 => self.ranking(&["Distinct"], depth - 1) + ".Count",
            _ => format!("({} + {})", self.number(depth - 1), self.number(depth - 1)),
        }
    }

    fn test(&mut self, depth: usize) -> String {
        match self.dice.choose(if depth == 0 { 7 } else { 12 }) {
            11 => format!("{} < {}", self.ranking(&["Each"], depth - 1), self.ranking(&["Each"], 0)),
            0..=3 => {
                let comparison = self.one_of(&["<", "<=", ">", ">=", "is", "is not"]);
                format!("{} {comparison} {}", self.number(depth), self.number(depth))
            }
            4 => format!("{} is not {}", self.card(depth), self.card(0)),
            5 => format!("{} is in {}", self.card(depth), self.list(0)),
            6 => format!("{}.{}", self.card(depth), self.one_of(&["Type is Odd", "Controller is ActivePlayer"])),
            7 => self.search("Contains", depth - 1),
            8 => format!("not ({})", self.test(depth - 1)),
            _ => format!("({} {} {})", self.test(depth - 1), self.one_of(&["and", "or"]), self.test(depth - 1)),
        }
    }
}

/// Each value is stored by an effect, and each test permits a move, so both a body and a listing work them out.
fn game(seed: u64) -> String {
    let mut writer = Writer { dice: RandomBot::new(seed), names: Vec::new() };
    let mut rules = "define game \"Searches\" for 2 players.
define zone Hand for each Player, in play.
define zone Spare for each Player.
define property Card.Size (Number) = empty.
define property Card.Wear (Number) = empty.
define property Card.Might (Number) = 1.
define property Card.Heft (Number) is Card.Size + Card.Wear.
define property State.Marked (list of Item) = [].
define property State.Bound (Number) = 2.
define property Player.Bound (Number) = empty.
define function Total(Cards (list of Item)) (Number):
    if Cards is empty: return 0.
    let First = Cards.Top.
    return Max(First.Might, First.Wear) + Total(Cards - First).
define layers { Growth }
continuously for Card in P1.Hand where Card.Size > 1: in Growth: Card.Might += Card.Size.
define state Main.
define transition Start to Main.
define operation Prepare(Originator (Player)):
    for Card in *.Hand where Card.Size is not 2: Card.Wear = random 0 to 3.
    State.Marked = *.Hand where Card.Wear > 0.
    P1.Bound = random 0 to 3.
Prepare(_) is allowed.
"
    .to_owned();
    // A game that creates cards lists its moves in another way.
    if seed % 2 == 1 {
        rules += "after Transition(_, Start) then create \"C0\" in P1.Spare.\n";
    }
    for card in 0..CARDS {
        let size = if card == 0 { String::new() } else { format!("    Size: {}\n", writer.dice.choose(4)) };
        rules += &format!("Card:\n    Name: C{card}\n    Category: {}\n{size}", ["Even", "Odd"][card % 2]);
    }
    for at in 0..VALUES {
        let (value, test) = (writer.number(3), writer.naming("Tried", |this| this.test(2)));
        let bound = writer.number(1);
        rules += &format!(
            "define property State.Result{at} (Number) = empty.
define operation Work{at}(Originator (Player)): State.Result{at} = {value}.
define operation Try{at}(Originator (Player), Tried (Item)).
define operation Bid{at}(Originator (Player), Amount (Number from 0 to 4)).
Work{at}(_) is allowed.
Try{at}(_, Tried is in *.Hand and ({test})) is allowed.
Bid{at}(_, Amount > {bound}) is allowed.
scenario \"Number {at}\":
    given state Main.
    given \"C0\", \"C1\", \"C2\", \"C3\" in P1.Hand.
    given \"C4\", \"C5\", \"C6\" in P2.Hand.
    do Prepare(P1).
    do Work{at}(P1).
    expect State.Result{at} is {value}.
    expect not *.Hand.Contains(Tried where (Try{at}(P1, Tried) is possible) is not ({test})).
    expect (Bid{at}(P1, 2) is possible) is (2 > {bound}).
"
        );
    }
    rules
}

#[test]
fn compiled_searches_agree_with_the_evaluator() {
    for seed in 0..8 {
        let folder = game_folder(game(seed));
        assert_eq!(assert_scenarios_pass(folder.path().to_str().unwrap()), VALUES, "seed {seed}");
    }
}
