//! Plain sentences on what wins at what.

use super::row::{Row, duration};
use crate::words::list;

/// A figure within this factor of the best is a tie. Times are noisier than sizes.
const SIZE: Contest = Contest { tie: 1.03, best: "smallest", more: "as large" };
const SPEED: Contest = Contest { tie: 1.10, best: "fastest", more: "as slow" };

struct Contest {
    tie: f64,
    best: &'static str,
    more: &'static str,
}

pub fn sentences(rows: &[Row]) -> Vec<String> {
    let judge = |topic, contest: Contest, figure: &dyn Fn(&Row) -> f64| {
        format!("{topic}, {}.", contest.judge(rows.iter().map(|row| (row.title, figure(row))).collect()))
    };
    let mut sentences = vec![
        judge("Uncompressed", SIZE, &|row| row.sizes.bytes as f64),
        judge("Compressed one by one", SIZE, &|row| row.sizes.compressed_alone() as f64),
        judge("Compressed as a stream", SIZE, &|row| row.sizes.compressed_stream() as f64),
        judge("To encode", SPEED, &|row| row.times.encode_ns),
        judge("To decode every field", SPEED, &|row| row.times.decode_ns),
    ];
    sentences.extend(rows.iter().find_map(|row| in_place(row, rows)));
    sentences
}

impl Contest {
    /// Lower figures are better.
    fn judge(&self, mut entries: Vec<(&str, f64)>) -> String {
        entries.sort_by(|a, b| a.1.total_cmp(&b.1));
        let lowest = entries[0].1;
        let (winners, losers) =
            entries.split_at(entries.partition_point(|entry| entry.1 <= lowest * self.tie));
        let names = list(winners.iter().map(|entry| entry.0.to_owned()));
        let outcome = match winners {
            _ if losers.is_empty() => return format!("{names} are about level"),
            [_] => format!("{names} is {}", self.best),
            _ => format!("{names} tie for {}", self.best),
        };
        if lowest == 0.0 {
            return outcome;
        }
        let behind = losers.iter().enumerate().map(|(index, (name, figure))| match index {
            0 => format!("{name} is {} {}", ratio(figure / lowest), self.more),
            _ => format!("{name} {}", ratio(figure / lowest)),
        });
        format!("{outcome}: {}", list(behind))
    }
}

fn in_place(row: &Row, rows: &[Row]) -> Option<String> {
    let (field, read, verify) = (row.times.read_field.as_ref()?, row.times.read_ns?, row.times.verify_ns?);
    let decode = rows.iter().map(|row| row.times.decode_ns).min_by(f64::total_cmp)?;
    let against = match decode / (verify + read) {
        factor if factor > SPEED.tie => format!("{} as fast as", ratio(factor)),
        factor if factor < 1.0 / SPEED.tie => format!("{} as slow as", ratio(1.0 / factor)),
        _ => "about level with".into(),
    };
    Some(format!(
        "{} reads one field ({field}) in place in {}. Input from elsewhere must be verified first, and then \
         it is {against} the fastest full decode.",
        row.title,
        duration(read)
    ))
}

fn ratio(factor: f64) -> String {
    let decimals = match factor {
        ..1.2 => 2,
        ..9.95 => 1,
        _ => 0,
    };
    format!("{factor:.decimals$}x")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_ties_are_ties() {
        let judge = |contest: Contest, [a, b, c]: [f64; 3]| contest.judge(vec![("A", a), ("B", b), ("C", c)]);
        assert_eq!(judge(SIZE, [250.0, 100.0, 105.0]), "B is smallest: C is 1.05x as large and A 2.5x");
        assert_eq!(judge(SPEED, [250.0, 100.0, 105.0]), "B and C tie for fastest: A is 2.5x as slow");
        assert_eq!(judge(SPEED, [100.0, 104.0, 108.0]), "A, B and C are about level");
        assert_eq!(judge(SIZE, [2.0, 0.0, 12.0]), "B is smallest");
    }
}
