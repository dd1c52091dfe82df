//! The facts that explain a condition, gathered without repeats.

#[derive(Default)]
pub struct Account {
    /// Clauses of one sentence.
    pub facts: Vec<String>,
    /// Lines of their own.
    pub details: Vec<String>,
    /// Those of the facts that say what a zone lacks.
    lacks: Vec<Lack>,
}

/// "P1's Hand holds Ox, and no Arm and no Leg".
struct Lack {
    /// The words before the first "no".
    opening: String,
    things: Vec<String>,
}

impl Lack {
    fn fact(&self) -> String {
        format!("{} no {}", self.opening, self.things.join(" and no "))
    }
}

impl Account {
    pub fn of(fact: String) -> Account {
        Account::detailed(fact, Vec::new())
    }

    pub fn detailed(fact: String, details: Vec<String>) -> Account {
        Account { facts: vec![fact], details, lacks: Vec::new() }
    }

    pub fn lacking(opening: String, thing: String) -> Account {
        let lack = Lack { opening, things: vec![thing] };
        Account { facts: vec![lack.fact()], details: Vec::new(), lacks: vec![lack] }
    }

    #[must_use]
    pub fn without_details(self) -> Account {
        Account { details: Vec::new(), ..self }
    }

    pub fn add(&mut self, Account { facts, details, mut lacks }: Account) {
        for fact in facts {
            match lacks.iter().position(|lack| lack.fact() == fact) {
                Some(at) => self.add_lack(lacks.remove(at)),
                None => push_new(&mut self.facts, fact),
            }
        }
        for line in details {
            push_new(&mut self.details, line);
        }
    }

    /// Two things that one zone lacks are told in one clause.
    fn add_lack(&mut self, lack: Lack) {
        if let (Some(fact), Some(last)) = (self.facts.last_mut(), self.lacks.last_mut())
            && last.opening == lack.opening
            && last.fact() == *fact
        {
            for thing in lack.things {
                push_new(&mut last.things, thing);
            }
            *fact = last.fact();
        } else {
            push_new(&mut self.facts, lack.fact());
            self.lacks.push(lack);
        }
    }
}

fn push_new(list: &mut Vec<String>, text: String) {
    if !list.contains(&text) {
        list.push(text);
    }
}
