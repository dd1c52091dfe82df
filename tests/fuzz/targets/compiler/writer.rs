//! Random values and conditions about the game in `game.law`.

/// Writes well-typed values and conditions. Each byte of the input makes one choice, so a small change to the input
/// is a small change to the rules.
pub struct Writer<'a> {
    choices: std::slice::Iter<'a, u8>,
    /// Whether it may divide by zero or overflow.
    pub may_fault: bool,
    /// The names of cards that are bound here.
    names: Vec<String>,
}

impl<'a> Writer<'a> {
    pub fn new(choices: &'a [u8]) -> Writer<'a> {
        Writer { choices: choices.iter(), may_fault: false, names: Vec::new() }
    }

    /// When the input runs out, every choice is the first, which is always the simplest.
    pub fn choose(&mut self, count: usize) -> usize {
        self.choices.next().map_or(0, |byte| usize::from(*byte) % count)
    }

    pub fn one_of(&mut self, choices: &[&str]) -> String {
        choices[self.choose(choices.len())].to_owned()
    }

    pub fn naming(&mut self, name: &str, write: impl FnOnce(&mut Self) -> String) -> String {
        self.names.push(name.to_owned());
        let text = write(self);
        self.names.pop();
        text
    }

    /// Mostly the innermost name, as rules are written.
    fn card(&mut self, depth: usize) -> String {
        match (self.choose(12), self.names.len()) {
            (0..=3, count @ 1..) => self.names[count - 1].clone(),
            (4 | 5, count @ 1..) => {
                let place = self.choose(count);
                self.names[place].clone()
            }
            (6, _) if depth > 0 => self.ranking(&["Highest", "Lowest"], depth - 1),
            (8, _) if depth > 0 => format!("{}.{}", self.card(depth - 1), self.one_of(&["Above", "Below", "Mate"])),
            (9, _) if depth > 0 => format!("{}.At({})", self.list(depth - 1), self.number(0)),
            (10, _) if depth > 0 => {
                format!("(if {} then {} else {})", self.test(depth - 1), self.card(depth - 1), self.card(0))
            }
            (_, _) => format!("{}.{}", self.list(depth.saturating_sub(1)), self.one_of(&["Top", "Bottom"])),
        }
    }

    fn list(&mut self, depth: usize) -> String {
        match self.choose(14) {
            9 if depth > 0 => format!("{}.Top({})", self.list(depth - 1), self.number(0)),
            10 if depth > 0 => format!("{}.{}", self.player(depth - 1), self.one_of(&["Hand", "Spare"])),
            11 if depth > 0 => format!("[{}, {}]", self.card(depth - 1), self.card(0)),
            12 if depth > 0 => format!("{}.Location.Contents", self.card(depth - 1)),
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

    fn player(&mut self, depth: usize) -> String {
        match self.choose(6) {
            3 => format!("{}.{}", self.card(depth), self.one_of(&["Controller", "Owner"])),
            4 if depth > 0 => format!("{}.{}", self.player(depth - 1), self.one_of(&["Next", "Previous", "Next(2)"])),
            5 if depth > 0 => {
                format!("Players.{}(Player.Bound + {})", self.one_of(&["Highest", "Lowest"]), self.number(0))
            }
            _ => self.one_of(&["P1", "P2", "ActivePlayer"]),
        }
    }

    fn colour(&mut self, depth: usize) -> String {
        match self.choose(4) {
            0 => self.one_of(&["Red", "Green", "Blue"]),
            3 if depth > 0 => format!("{}.{}(Card.Colour)", self.list(depth - 1), self.one_of(&["Min", "Max"])),
            _ => format!("{}.Colour", self.card(depth)),
        }
    }

    fn decimal(&mut self, depth: usize) -> String {
        match self.choose(if depth == 0 { 2 } else { 5 }) {
            0 => self.one_of(&["0.5", "1.25", "2.0", "0.000001"]),
            1 => format!("{}.Share", self.card(depth)),
            2 => format!("({} {} {})", self.number(depth - 1), self.operator(), self.decimal(0)),
            3 => format!("({} {} {})", self.decimal(depth - 1), self.operator(), self.number(0)),
            _ => format!("{}.{}(Card.Share)", self.list(depth - 1), self.one_of(&["Sum", "Min", "Max"])),
        }
    }

    fn operator(&mut self) -> String {
        self.one_of(if self.may_fault { &["+", "-", "*", "/"] } else { &["+", "-", "*"] })
    }

    fn comparison(&mut self) -> String {
        self.one_of(&["<", "<=", ">", ">=", "is", "is not"])
    }

    fn sets(&mut self, depth: usize) -> String {
        match self.choose(2) {
            0 => self.ranking(&["Groups"], depth),
            _ => format!("{}.Subsets({})", self.list(0), self.choose(3)),
        }
    }

    fn ranking(&mut self, kinds: &[&str], depth: usize) -> String {
        format!("{}.{}({})", self.list(depth), self.one_of(kinds), self.naming("Card", |this| this.number(depth)))
    }

    fn search(&mut self, kind: &str, depth: usize) -> String {
        let name = format!("Other{}", self.names.len());
        format!("{}.{kind}({name} where {})", self.list(depth), self.naming(&name, |this| this.test(depth)))
    }

    pub fn number(&mut self, depth: usize) -> String {
        match self.choose(if depth == 0 { 5 } else { 24 }) {
            14 => format!("({} {} {})", self.number(depth - 1), self.operator(), self.number(depth - 1)),
            15 => {
                format!("({} {})", self.number(depth - 1), self.one_of(&["/ 2", "% 3", "/ -2", "% -3", "* 0", "- 5"]))
            }
            16 => format!("(if {} then {} else {})", self.test(depth - 1), self.number(depth - 1), self.number(0)),
            17 => format!("({}).Floor", self.decimal(depth - 1)),
            18 => format!("{}.{}", self.player(depth - 1), self.one_of(&["Seat", "Bound", "Hand.Count", "Load"])),
            19 => format!("({}).{}", self.colour(depth - 1), self.one_of(&["Position", "Price"])),
            20 => format!("[1 = 5, 2 = {}, _ = 0].At({})", self.number(0), self.number(depth - 1)),
            21 => format!("Max({}, {}, {})", self.number(depth - 1), self.number(0), self.number(0)),
            22 => format!("Gap({}, {})", self.card(depth - 1), self.number(depth - 1)),
            23 if self.may_fault => format!("({} * 4611686018427387904)", self.number(depth - 1)),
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

    pub fn test(&mut self, depth: usize) -> String {
        match self.choose(if depth == 0 { 7 } else { 19 }) {
            12 => format!("{} {} {}", self.colour(depth - 1), self.comparison(), self.colour(0)),
            13 => format!("{} {} {}", self.decimal(depth - 1), self.comparison(), self.number(0)),
            14 => format!("{} {} {}", self.player(depth - 1), self.one_of(&["is", "is not"]), self.player(0)),
            15 => format!("{} {}", self.list(depth - 1), self.one_of(&["is empty", "is not empty"])),
            16 => {
                format!("{} {}", self.number(depth - 1), self.one_of(&["is empty", "is in [0, 2]", "is not in [1, 3]"]))
            }
            17 => format!("{} {} {}", self.card(0), self.one_of(&["is in", "is not in"]), self.list(depth - 1)),
            18 => format!("{}.{}", self.card(depth - 1), self.one_of(&["IsBig", "Type is Heavy", "Type is not Heavy"])),
            11 => format!("{} < {}", self.ranking(&["Each"], depth - 1), self.ranking(&["Each"], 0)),
            0..=3 => format!("{} {} {}", self.number(depth), self.comparison(), self.number(depth)),
            4 => format!("{} is not {}", self.card(depth), self.card(0)),
            5 => format!("{} is in {}", self.card(depth), self.list(0)),
            6 => format!("{}.{}", self.card(depth), self.one_of(&["Type is Odd", "Controller is ActivePlayer"])),
            7 => self.search("Contains", depth - 1),
            8 => format!("not ({})", self.test(depth - 1)),
            _ => format!("({} {} {})", self.test(depth - 1), self.one_of(&["and", "or"]), self.test(depth - 1)),
        }
    }
}
