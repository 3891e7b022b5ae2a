total, bounce = 0, 1
for _ in range(1000):
    total += bounce
    bounce *= 3 / 4
print(f"{total:.6f}")
