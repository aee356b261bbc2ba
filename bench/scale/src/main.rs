//! Runs each job on an input and on one ten times as large, and prints the time and memory of both.

mod heap;
mod messages;
mod schemas;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;

/// Measures how time and memory grow with the input
#[derive(Parser)]
#[command(name = "bench/run scale")]
struct Options {
    /// Time nothing: on small inputs, check the results and that memory grows in proportion
    #[arg(long)]
    check: bool,
    /// Print a JSON line for each job, with its figures on the small input and on the large one
    #[arg(long, conflicts_with = "check")]
    json: bool,
}

/// One operation on one input.
struct Job {
    name: String,
    input_len: usize,
    /// Does the work, and fails if the result is wrong.
    run: Box<dyn Fn() -> Result<()>>,
}

/// Makes the jobs on one kind of input, at a size that is given in percent of the full one.
type Shape = fn(usize) -> Result<Vec<Job>>;

const SHAPES: [(&str, Shape); 7] = [
    ("A 100 MB message", messages::large),
    ("A million map entries", messages::map),
    ("10,000 distinct vtables", messages::vtables),
    ("60 levels around 100 MB", messages::nested),
    ("JSON keys in reverse order", messages::reversed),
    ("10,000 keys in reverse order", messages::wide),
    ("A schema of 10,000 types", schemas::many_types),
];

struct Figures {
    input_len: usize,
    time: Duration,
    peak: usize,
}

fn measure(job: &Job, rounds: usize) -> Result<Figures> {
    let mut figures = Figures { input_len: job.input_len, time: Duration::MAX, peak: 0 };
    for _ in 0..rounds {
        let start = Instant::now();
        let (outcome, peak) = heap::peak_of(&job.run);
        figures = Figures { time: figures.time.min(start.elapsed()), peak, ..figures };
        outcome.with_context(|| job.name.clone())?;
    }
    Ok(figures)
}

fn main() -> Result<()> {
    let Options { check, json } = Options::parse();
    let (percent, rounds) = if check { (1, 1) } else { (10, 7) };
    if !check && !json {
        println!("| Input at 10x | Job | Input, MB | Time, ms | Growth | Memory, MB | Growth |");
        println!("|---|---|--:|--:|--:|--:|--:|");
    }
    for (mut title, shape) in SHAPES {
        for (job, larger) in shape(percent)?.iter().zip(&shape(10 * percent)?) {
            let (one, ten) = (measure(job, rounds)?, measure(larger, rounds)?);
            if check {
                // A vector may have twice the room that it needs.
                let is_linear = ten.peak * one.input_len <= 2 * one.peak * ten.input_len;
                ensure!(is_linear, "{title}, {}: memory grows from {} to {}", job.name, one.peak, ten.peak);
            } else if json {
                print_json(title, &job.name, [one, ten]);
            } else {
                print_row(std::mem::take(&mut title), &job.name, [one, ten]);
            }
        }
    }
    Ok(())
}

fn print_json(title: &str, job: &str, [one, ten]: [Figures; 2]) {
    let line = serde_json::json!({
        "operation": job,
        "workload": title,
        "input_bytes": [one.input_len, ten.input_len],
        "ns": [one.time.as_nanos() as u64, ten.time.as_nanos() as u64],
        "peak_bytes": [one.peak, ten.peak],
    });
    println!("{line}");
}

fn print_row(title: &str, job: &str, both: [Figures; 2]) {
    let digits = |value: f64| format!("{value:.*}", usize::from(value < 10.0) + usize::from(value < 1.0));
    let pair = |[one, ten]: [f64; 2]| format!("{} → {}", digits(one), digits(ten));
    let with_growth = |values: [f64; 2]| format!("{} | {:.1}x", pair(values), values[1] / values[0]);
    println!(
        "| {title} | {job} | {} | {} | {} |",
        pair(both.each_ref().map(|it| it.input_len as f64 / 1e6)),
        with_growth(both.each_ref().map(|it| it.time.as_secs_f64() * 1e3)),
        with_growth(both.each_ref().map(|it| it.peak as f64 / 1e6)),
    );
}
