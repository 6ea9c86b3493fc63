//! Eight small jobs. The bench slows `sort` by raising SORT_PASSES.
use std::collections::{BTreeMap, HashMap};
use std::hint::black_box;

include!("help.rs");

const SORT_PASSES: usize = 25;

pub fn numbers() -> Vec<u32> {
    let mut x = 1u32;
    (0..900)
        .map(|_| {
            x = x.wrapping_mul(1664525).wrapping_add(1013904223);
            x >> 12
        })
        .collect()
}

#[inline(never)]
pub fn sort(numbers: &[u32]) -> u32 {
    let mut s = 0;
    for _ in 0..black_box(SORT_PASSES) {
        let mut v = black_box(numbers)[..150].to_vec();
        v.sort_unstable();
        s += v[0];
    }
    s
}

pub fn fnv(numbers: &[u32]) -> u64 {
    numbers.iter().fold(0xcbf29ce484222325, |h, &x| {
        (h ^ x as u64).wrapping_mul(0x100000001b3)
    })
}

pub fn words(text: &str) -> usize {
    let mut m = HashMap::new();
    for w in text.split(' ') {
        *m.entry(w).or_insert(0) += 1;
    }
    m.len()
}

pub fn tree(numbers: &[u32]) -> usize {
    numbers
        .iter()
        .map(|&x| (x, x))
        .fold(BTreeMap::new(), |mut m, (k, v)| {
            m.insert(k, v);
            m
        })
        .len()
}

pub fn format(numbers: &[u32]) -> String {
    numbers.iter().map(|x| format!("w{} ", x % 300)).collect()
}

pub fn parse(text: &str) -> u32 {
    text.split(' ')
        .filter_map(|w| w.get(1..)?.parse::<u32>().ok())
        .sum()
}

#[inline(never)]
pub fn matrix(numbers: &[u32]) -> u32 {
    let mut s = 0u32;
    for i in 0..30 {
        for j in 0..30 {
            for k in 0..30 {
                s = s.wrapping_add(numbers[i * 30 + k].wrapping_mul(numbers[k * 30 + j]));
            }
        }
    }
    s
}

pub fn sieve(n: usize) -> usize {
    let mut p = vec![true; n];
    for i in 2..n {
        if p[i] {
            let mut j = i * i;
            while j < n {
                p[j] = false;
                j += i;
            }
        }
    }
    p.iter().filter(|&&b| b).count()
}
