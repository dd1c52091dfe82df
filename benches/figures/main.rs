//! The figures of `docs/speed.md` and `docs/limits.md`. Run it with `cargo bench`, on an idle machine.
//!
//! `cargo bench --bench figures -- rates` runs one part, and the games named after it stand in for the examples.
//! Instructions are counted by valgrind, where it is installed. With `AGAINST` set to another build of `cardlaw`, the
//! rates are also given as ratios to that one's, and `readers` measures that one.

mod measure;
mod positions;
mod rates;
mod readers;
mod sizes;
mod table;

use std::io;

fn main() -> io::Result<()> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let (part, games): (_, Vec<String>) = (arguments.next(), arguments.collect());
    let parts: [(&str, &dyn Fn() -> io::Result<()>); 12] = [
        ("rates", &|| rates::rates(&games)),
        ("threads", &rates::threads),
        ("memory", &rates::memory),
        ("forks", &positions::forks),
        ("undo", &positions::undo),
        ("loading", &positions::loading),
        ("questions", &positions::questions),
        ("deck", &sizes::deck),
        ("crowds", &sizes::crowds),
        ("growth", &sizes::growth),
        ("readers", &readers::readers),
        ("table", &table::table),
    ];
    if let Some(part) = part.as_deref().filter(|&part| parts.iter().all(|(name, _)| *name != part)) {
        let names = parts.map(|(name, _)| name).join(", ");
        return Err(io::Error::other(format!("there is no part called {part}; the parts are {names}")));
    }
    parts.iter().filter(|(name, _)| part.as_deref().is_none_or(|part| part == *name)).try_for_each(|(_, run)| run())
}
