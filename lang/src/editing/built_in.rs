//! A line about each name that no file declares.

#[rustfmt::skip]
const NOTES: &[(&str, &str)] = &[
    ("ActivePlayer", "The player whose turn it is. Assigning to it starts a turn; one `out of turn` leaves the order as it was."),
    ("Bottom", "The last card of a zone, or element of a list."),
    ("Category", "The card's types. `Card.Type` has them, and all that follow from facts."),
    ("Contains", "Whether any element fits a condition."),
    ("Controller", "The player whose zone the card lies in."),
    ("Count", "How many there are, or how many fit a condition or pattern."),
    ("CurrentTurn", "The events since `ActivePlayer` was last assigned."),
    ("Cycle", "The player after the active one."),
    ("DecidingPlayer", "Who must answer an open pick, or was handed the decision; otherwise the active player."),
    ("Distinct", "The different values that the elements have."),
    ("Effect", "What happens when the card is used. A card with several gives each a label."),
    ("Event", "A trigger on this card. It runs after the operation that it names."),
    ("Former", "The card as it was before its last move."),
    ("GameState", "The state that the game is in."),
    ("General", "The zones that belong to no player."),
    ("Highest", "The element with the greatest value, and the topmost of equals."),
    ("History", "Counts of what has happened: `State.History.CurrentTurn.Count(PATTERN)`."),
    ("Input", "`Input.Deck` is the hidden zone that every card starts in."),
    ("Location", "The zone that the card lies in."),
    ("Lowest", "The element with the least value, and the topmost of equals."),
    ("Max", "The greatest value among the elements."),
    ("Min", "The least value among the elements."),
    ("Next", "The next player in turn order who is still playing."),
    ("Originator", "The player who acts: the first parameter of every operation."),
    ("Owner", "On a card, its controller. Of a zone, its player."),
    ("Players", "Every player who has not lost, in turn order from the active one."),
    ("Position", "A value's place in its tag, counted from 1."),
    ("Previous", "The previous player in turn order who is still playing."),
    ("Rules", "Rules that hold while this card is in play."),
    ("Since", "The events since a state was last entered."),
    ("Stack", "The entries that wait to resolve, from the top down."),
    ("State", "The game as a whole: its properties, `GameState`, `General` zones and `History`."),
    ("Sum", "The total of a value over the elements."),
    ("Team", "The player and their partners."),
    ("Top", "The first card of a zone, or element of a list. `Top(3)` is the first three."),
    ("Type", "The card's categories, and every type that follows from facts."),
];

pub fn note(name: &str) -> Option<&'static str> {
    NOTES.iter().find(|(own, _)| *own == name).map(|(_, note)| *note)
}
