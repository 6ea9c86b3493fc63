use criterion::{black_box, criterion_group, criterion_main, Criterion};

fn all(c: &mut Criterion) {
    if std::env::var_os("WORK_HELP").is_some() {
        work::help();
    }
    let numbers = work::numbers();
    let text = work::format(&numbers);
    c.bench_function("sort", |b| b.iter(|| work::sort(black_box(&numbers))));
    c.bench_function("fnv", |b| b.iter(|| work::fnv(black_box(&numbers))));
    c.bench_function("words", |b| b.iter(|| work::words(black_box(&text))));
    c.bench_function("tree", |b| b.iter(|| work::tree(black_box(&numbers))));
    c.bench_function("format", |b| b.iter(|| work::format(black_box(&numbers))));
    c.bench_function("parse", |b| b.iter(|| work::parse(black_box(&text))));
    c.bench_function("matrix", |b| b.iter(|| work::matrix(black_box(&numbers))));
    c.bench_function("sieve", |b| b.iter(|| work::sieve(black_box(20000))));
}

criterion_group!(benches, all);
criterion_main!(benches);
