"""Programs for the classics that have none in LODA's repository, so that a call of one can be written out.

Each starts at n = 1, and assumes of no cell but $0 what it holds. Those that keep a table end where memory does.
"""

from functools import cache

from nextterm.loda.program import Program
from nextterm.loda.syntax import parse

# In a search, $2 falls for as long as terms are left to find in $0.
_SEARCH = """
    mov $2,1000000000
    lpb $2
      mov $3,$0
      min $3,1
      sub $2,$3
"""

_MERSENNE_EXPONENT = f"""
    sub $0,1
    mov $1,1
    {_SEARCH}
      add $1,2
      mov $3,2
      pow $3,$1
      sub $3,1
      mov $4,4   ; the test of Lucas and Lehmer
      mov $5,$1
      sub $5,2
      lpb $5
        sub $5,1
        pow $4,2
        sub $4,2
        mod $4,$3
      lpe
      equ $4,0
      sub $0,$4
    lpe
    max $1,2
"""

_EMIRP = f"""
    mov $1,11
    {_SEARCH}
      add $1,2
      mov $3,$1
      mov $4,0   ; the reversal
      lpb $3
        mov $5,$3
        mod $5,10
        mul $4,10
        add $4,$5
        div $3,10
      lpe
      mov $5,$4
      neq $5,$1
      mov $3,$4
      max $3,$1
      nrt $3,2
      sub $3,1
      mul $4,$1
      mov $6,1
      lpb $3     ; trial division of both at once
        add $6,1
        mov $7,$4
        gcd $7,$6
        equ $7,1
        mul $5,$7
        sub $3,1
        mul $3,$5
      lpe
      sub $0,$5
    lpe
    mov $0,$1
"""

_HIGHLY_COMPOSITE = f"""
    mov $1,0
    mov $7,0     ; the record
    {_SEARCH}
      mov $3,$1  ; from 60, 55440 and 720720 on, terms are multiples of 60, 2520 and 360360
      geq $3,60
      mul $3,59
      add $3,1
      mov $4,$1
      geq $4,55440
      mul $4,2520
      max $3,$4
      mov $4,$1
      geq $4,720720
      mul $4,360360
      max $3,$4
      add $1,$3
      mov $3,$1
      mov $4,1   ; the count of divisors; no record within the limit on steps has a prime above 47
      mov $5,46
      lpb $5
        mov $8,48
        sub $8,$5
        mov $6,$3
        lex $6,$8
        add $6,1
        mul $4,$6
        dir $3,$8
        sub $5,1
      lpe
      mov $3,$4
      trn $3,$7
      min $3,1
      sub $0,$3
      max $7,$4
    lpe
    mov $0,$1
"""

_ULAM = f"""
    mov $11,1    ; the terms so far, up to the cell that $10 names
    mov $12,2
    mov $10,12
    mov $1,$0
    min $1,2
    trn $0,2
    {_SEARCH}
      add $1,1
      mov $4,11  ; two pointers that close in, and count the sums in $6
      mov $5,$10
      mov $6,0
      mov $3,$10
      sub $3,11
      lpb $3
        sub $3,1
        mov $7,$$4
        add $7,$$5
        mov $8,$7
        equ $8,$1
        add $6,$8
        leq $7,$1
        add $4,$7
        add $5,$7
        sub $5,1
      lpe
      equ $6,1
      sub $0,$6
      mov $4,$10
      add $4,1
      mov $$4,$1
      add $10,$6
    lpe
    mov $0,$1
"""

_LUCKY = """
    sub $0,1
    mov $1,0
    mov $2,0
    lpb $0
      sub $0,1
      mov $3,$1
      add $1,1
      mov $2,$1  ; a place among the survivors, traced back through each earlier sieve
      lpb $3
        mov $4,$3
        add $4,5
        mov $5,$$4
        max $5,1
        mov $4,$2
        div $4,$5
        add $2,$4
        sub $3,1
      lpe
      mul $2,2
      mov $4,$1
      add $4,5
      mov $$4,$2 ; the term less 1
    lpe
    mov $0,$2
    add $0,1
"""

_EKG = """
    mov $1,$0
    mul $1,14    ; no term reaches 14n
    add $1,20
    clr $1,$1    ; cell k + 5 says whether k is taken
    mov $1,1
    sub $0,1
    lpb $0
      sub $0,1
      max $1,2
      mov $2,1
      mov $3,1000000
      lpb $3
        add $2,1
        mov $4,$2
        add $4,5
        mov $5,$2
        gcd $5,$1
        equ $5,1
        max $5,$$4
        sub $3,1
        mul $3,$5
      lpe
      mov $$4,1
      mov $1,$2
    lpe
    mov $0,$1
"""

_VAN_ECK = """
    mov $1,$0
    add $1,4
    clr $1,$1    ; cell k + 4 has the last index of k
    sub $0,1
    lpb $0
      sub $0,1
      add $2,1
      mov $3,$1
      add $3,4
      mov $1,$2
      sub $1,$$3
      mod $1,$2
      mov $$3,$2
    lpe
    mov $0,$1
"""

SUBSTITUTES = {
    43: f"{_MERSENNE_EXPONENT} mov $0,$1",
    396: f"{_MERSENNE_EXPONENT} mov $0,2 pow $0,$1 bin $0,2",
    668: f"{_MERSENNE_EXPONENT} mov $0,2 pow $0,$1 sub $0,1",
    959: _LUCKY,
    2182: _HIGHLY_COMPOSITE,
    2858: _ULAM,
    6567: _EMIRP,
    64413: _EKG,
    181391: _VAN_ECK,
}


@cache
def substitute(number: int) -> Program:
    return parse(f"#offset 1\n{SUBSTITUTES[number]}")
