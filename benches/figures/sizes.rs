//! How time and memory grow with a game's size.

use std::io;

use crate::measure::Build;

/// An endless game with five cards in play or in hand, and the rest, with their rules, in the deck.
fn large_game(cards: usize) -> String {
    let card = |number: usize| {
        format!(
            "Card:\n    Name: C{number}\n    Worth: {}\n    Rules: Play(Owner, Card.Worth > this.Worth + 9) is not allowed.\n    Event: Play(_, _)\n        Owner.Score += 1.\n    Effect: move this to Owner.Hand.\n",
            number % 7
        )
    };
    let rules = "define game \"Large\" for 1 player.
define zone Hand for each Player, visible to Owner.
define zone Field for each Player, in play.
define property Card.Worth (Number) = 0.
define operation Play(Originator (Player), Card (Item)) is Move(Originator, Card, empty, Originator.Hand, Originator.Field).
define state Main.
define transition Start to Main.
after Transition(_, Main) then deal 5 from Input.Deck.
Play(_, _) is allowed and Use(_, Card is in Originator.Field, _) is allowed.
";
    rules.to_owned() + &(0..cards).map(card).collect::<String>()
}

pub fn deck() -> io::Result<()> {
    println!("\n| Cards | Microseconds a decision |\n|---|---|");
    for cards in [100, 1_000, 10_000] {
        let file = tempfile::Builder::new().suffix(".law").tempfile()?;
        std::fs::write(&file, large_game(cards))?;
        let time = |decisions: u64| {
            Build::this().best_run(&format!("{} --games 1 --max-decisions {decisions}", file.path().display())).0
        };
        // A million more decisions, so that loading and set-up cancel out.
        println!("| {cards} | {:.1} |", time(1_000_001) - time(1));
    }
    Ok(())
}

/// Loading, setting up and 200 decisions, at a size and at ten times that.
pub fn growth() -> io::Result<()> {
    println!("\n| Game | 2,000 | 20,000 |\n|---|---|---|");
    let repeated = |count: usize, line: &str| -> String {
        (0..count).map(|number| line.replace('@', &number.to_string())).collect()
    };
    let folder = tempfile::tempdir()?;
    let game = folder.path().join("game.law");
    for kind in ["cards with rules, in the deck", "rows of a sheet", "cards in play, each triggered", "named rules"] {
        print!("| {kind} |");
        for size in [2_000, 20_000] {
            let more = match kind {
                "rows of a sheet" => {
                    "import cards from \"cards.csv\".\ndefine operation Wait(Originator (Player)).\nWait(_) is allowed."
                        .to_owned()
                }
                "cards in play, each triggered" => {
                    repeated(size, "Card:\n    Name: W@\n    Event: Use(_, _, _)\n        Owner.Score += 1.\n")
                        + "define zone Yard for each Player, in play.\nafter Play(_, _) then move Input.Deck to P1.Yard."
                }
                "named rules" => repeated(size, "rule \"R@\": when P1.Score < -@ then Use(_, _, _) is not allowed.\n"),
                _ => String::new(),
            };
            std::fs::write(&game, large_game(if more.is_empty() { size } else { 5 }) + &more)?;
            std::fs::write(game.with_file_name("cards.csv"), "Name,Worth\n".to_owned() + &repeated(size, "S@,@\n"))?;
            let arguments = format!("{} --games 1 --threads 1 --max-decisions 200", game.display());
            let (seconds, decisions) = Build::this().best_run(&arguments);
            assert_eq!(decisions, 200.0, "{kind}");
            print!(" {seconds:.2} s, {} MB |", Build::this().peak_memory(&arguments).unwrap_or_default());
        }
        println!();
    }
    Ok(())
}

/// An endless game in which each move raises one of many cards in play.
fn crowded_game(cards: usize, more: &str) -> String {
    format!(
        "define game \"Crowd\" for 1 player.
define zone Field for each Player, in play.
define property Card.Height (Number) = 1.
define property Card.Might (Number) = 1.
define layers {{ Growth }}
define state Main.
define transition Start to Main.
after Transition(_, Main) then
    create {cards} \"Reed\" in P1.Field as Reeds.
    for Reed in Reeds: Reed.Height = random 1 to 20.
define operation Raise(Originator (Player), Card (Item)): Card.Height += 1.
Card (0):
    Name: Reed
{more}
"
    )
}

pub fn crowds() -> io::Result<()> {
    let aura = |subjects: &str, aspect: &str| {
        format!(
            "    Rules: continuously for Card in Owner.Field where {subjects}: in Growth: Card.{aspect} += 1.
Raise(_, Card is in P1.Field and Card.{aspect} > 0) is allowed."
        )
    };
    let relation = "define relation Tops(A (Item), B (Item)).
Tops(A, B) if A is in P1.Field and B is in P1.Field and A.Height > B.Height.
define relation Shades(A (Item), B (Item)).
Shades(A, B) if Tops(A, B).
Shades(A, C) if Shades(A, B) and Tops(B, C).
Raise(_, Card is in P1.Field and Shades(_, Card)) is allowed.";
    println!("\n| Milliseconds a decision, with | 50 cards | 200 |\n|---|---|---|");
    for (kind, more) in [
        ("an aura on each", &aura("Card.Height > 0", "Might")[..]),
        ("an aura on each that reads what the others change", &aura("Card.Height > 0", "Height")),
        ("a transitive relation", relation),
    ] {
        print!("| {kind} |");
        for cards in [50, 200] {
            let file = tempfile::Builder::new().suffix(".law").tempfile()?;
            std::fs::write(&file, crowded_game(cards, more))?;
            let time = |decisions: u64| {
                Build::this().best_run(&format!("{} --games 1 --max-decisions {decisions}", file.path().display())).0
            };
            print!(" {:.1} |", 1e3 * (time(21) - time(1)) / 20.0);
        }
        println!();
    }
    Ok(())
}
