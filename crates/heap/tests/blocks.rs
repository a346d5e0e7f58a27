//! Blocks keep their contents while others come and go, on any thread.

#[global_allocator]
static HEAP: xebec_heap::Heap = xebec_heap::Heap;

/// Resizes and replaces blocks at random. Each is filled with its own number.
fn churn(mut blocks: Vec<Vec<u8>>, seed: u64) -> Vec<Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(seed);
    for _ in 0..5000 {
        let (index, bits) = (random.usize(..blocks.len()), random.u32(1..15));
        let (block, size) = (&mut blocks[index], random.usize(..1 << bits));
        assert!(block.iter().all(|&byte| byte == index as u8));
        if random.bool() {
            *block = vec![0; size];
            assert!(block.iter().all(|&byte| byte == 0));
            block.fill(index as u8);
        }
        block.resize(size, index as u8);
        block.shrink_to_fit();
    }
    blocks
}

#[test]
fn blocks_never_overlap() {
    let mut sets = [(); 3].map(|()| vec![Vec::new(); 256]);
    for round in 0..3 {
        sets = sets.map(|set| std::thread::spawn(move || churn(set, round))).map(|thread| thread.join().unwrap());
    }
}

#[test]
fn a_block_moves_between_all_homes() {
    let mut block = vec![7_u8; 100];
    for capacity in [5000, 300 << 20, 400 << 20, 3 << 20, 100] {
        block.reserve_exact(capacity - 100);
        block.shrink_to(capacity);
        assert_eq!((block.capacity(), &block[..]), (capacity, &[7; 100][..]));
    }
}

#[test]
fn very_large_blocks_that_were_freed_serve_again_without_overlap() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut blocks = vec![Vec::new(); 12];
    let samples = |block: &[u8]| (0..block.len()).step_by(1 << 20);
    for round in 0..300 {
        // The shared heap, which has the smallest of these, grows into freed blocks too.
        let (index, size) = (random.usize(..blocks.len()), random.usize(5 << 20..40 << 20));
        let mark = index as u8 + 2;
        assert!(samples(&blocks[index]).all(|place| blocks[index][place] == mark));
        // At times more are freed at once than are kept.
        blocks[..if round % 50 == 0 { 12 } else { 0 }].fill(Vec::new());
        let filling = random.u8(0..2);
        let mut block = vec![filling; size];
        assert!(samples(&block).chain([size - 1]).all(|place| block[place] == filling));
        block.resize(size + random.usize(..2) * random.usize(..8 << 20), 0);
        block.fill(mark);
        blocks[index] = block;
    }
}

#[test]
fn a_small_block_can_be_widely_aligned() {
    #[repr(align(256))]
    struct Aligned(u8);
    let blocks: Vec<_> = (0..20).map(|number| (Box::new(number), Box::new(Aligned(number)))).collect();
    for (number, block) in &blocks {
        assert_eq!((std::ptr::from_ref::<Aligned>(block).addr() % 256, block.0), (0, **number));
    }
}

#[test]
fn a_very_large_block_can_be_aligned_to_more_than_a_page() {
    #[repr(align(0x100_0000))]
    struct Aligned(#[expect(dead_code, reason = "it gives the type a size")] u8);
    let blocks = [(); 3].map(|()| Vec::<Aligned>::with_capacity(1));
    assert_eq!(blocks.each_ref().map(|block| block.as_ptr().addr() % 0x100_0000), [0; 3]);
}
