// Forms that the kernels beside this file do not lead to.
start:
(W)      jmpi start
(W&f0.0) jmpi end
(W)      jmpi r3.1<0;1,0>:d
(f1.0)   goto.b (16|M0) end start
         call (8|M0) r2.4 end {A@1}
(W)      calla (1|M0) r2.0 r3.2
         ret (8|M0) r2.4
         if (16|M0) end end
         else (16|M0) end end
         endif (16|M0) end
         while (16|M0) start
         halt (16|M0) end end
end:
         sync.nop null {Compacted,L@3}
         sync.allrd ($0,$15)
         sync.allwr null
         madm (8|M0) r1.mme1:f r2.nomme:f -r3.mme2:f r4.mme7:f
         math.invm (8|M0) (eo)f0.1 r1.mme0:f r2.nomme:f r3.nomme:f {$1}
         math.rsqtm (8|M0) (eo)f0.0 r1.mme0:f r2.nomme:f {@2,$1}
         dpas.8x8 (8|M0) r10:f r20:f r30:hf r40.0:hf {$2}
         dpas.8x2 (8|M0) r10:d null:d r30:u4 r40.0:s2 {$3}
         mov (8|M0) r[a0.2,-32]<1>:w r[a0.0,16]<1,0>:w
         mov (8|M0) r1.0<1>:hf 1.5:hf
         mov (8|M0) r1.0<1>:f -1.25e-7:f
         mov (8|M0) r1.0<1>:bf r2.0<1;1,0>:f
         mov (8|M0) r1.0<1>:w -2:w {@3,$4.dst}
         mov (4|M4) r1.0<1>:f 0x40302010:vf
         mov (1|M0) r1.0<1>:ud ce0.0<0;1,0>:ud
         mov (2|M0) r1.0<1>:ud tm0.0<1;1,0>:ud
         bfn.0xCA (8|M0) (eq)f0.0 r1.0<1>:ud r2.0<1;0>:ud r3.0<8;1>:ud 0x12:uw
         add3 (8|M0) r1.2<2>:w -5:w r3.1<4;2>:w r4.2<2>:w
         csel (8|M0) (lt)f0.0 r1.0<1>:f r2.0<1;0>:f r2.0<1;0>:f -(abs)r2.0<1>:f
         bfe (8|M0) r1.0<1>:ud r2.0<1;0>:ud r3.0<0;0>:ud r4.0<1>:ud
(W&~f0.1.any16h) send.ugm (8|M0) null r2 r3:1 a0.2 0x42000504 {ExBSO,$1}
         send.ugm (8|M0) r1 r2 r3 a0.2 a0.0 {Serialize,Atomic,Breakpoint}
