; passes: inline
; No member of a cycle is inlined, whatever it asks for. A function that calls only itself is a cycle too.
define internal spir_func i32 @ping(i32 %n) alwaysinline {
  %r = call spir_func i32 @pong(i32 %n)
  ret i32 %r
}

define internal spir_func i32 @pong(i32 %n) {
entry:
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %more
more:
  %less = add i32 %n, -1
  %r = call spir_func i32 @ping(i32 %less)
  ret i32 %r
end:
  ret i32 7
}

define internal spir_func void @forever() {
  call spir_func void @forever()
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %r = call spir_func i32 @ping(i32 %n)
  store i32 %r, ptr addrspace(1) %p
  %never = icmp eq i32 %r, 8
  br i1 %never, label %stuck, label %end
stuck:
  call spir_func void @forever()
  br label %end
end:
  ret void
}

; ---- expected ----
; define internal spir_func i32 @ping(i32 %n) alwaysinline {
;   %r = call spir_func i32 @pong(i32 %n)
;   ret i32 %r
; }
;
; define internal spir_func i32 @pong(i32 %n) {
; entry:
;   %done = icmp eq i32 %n, 0
;   br i1 %done, label %end, label %more
;
; more:
;   %less = add i32 %n, -1
;   %r = call spir_func i32 @ping(i32 %less)
;   ret i32 %r
;
; end:
;   ret i32 7
; }
;
; define internal spir_func void @forever() {
;   call spir_func void @forever()
;   ret void
; }
;
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %r = call spir_func i32 @ping(i32 %n)
;   store i32 %r, ptr addrspace(1) %p, align 4
;   %never = icmp eq i32 %r, 8
;   br i1 %never, label %stuck, label %end
;
; stuck:
;   call spir_func void @forever()
;   br label %end
;
; end:
;   ret void
; }
