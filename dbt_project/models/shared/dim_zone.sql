{# The 38 zones of the MTA's "Central Business District Taxi Zones" (data.ny.gov, yfdc-w5jh). #}
{% set congestion_zones = [
    4, 12, 13, 45, 48, 50, 68, 79, 87, 88, 90, 100, 107, 113, 114, 125, 137, 144, 148,
    158, 161, 162, 163, 164, 170, 186, 209, 211, 224, 229, 230, 231, 232, 233, 234, 246, 249, 261
] %}

with ids as ({{ numbers(1, 265) }}),

distances as (
    select
        shapes.zone_id,
        stations.location_id,
        stations.has_pm25_readings,
        {{ distance_km('shapes', 'stations') }} as distance_km
    from {{ source('silver', 'taxi_zone_shapes') }} as shapes
    cross join {{ ref('dim_station') }} as stations
    where stations.first_date is not null and stations.latitude is not null
),

ranked as (
    select
        *,
        row_number() over (
            partition by zone_id order by has_pm25_readings desc, distance_km, location_id
        ) as preference
    from distances
)

select
    cast(ids.number as smallint) as zone_id,
    names.borough,
    names.zone_name,
    names.service_zone,
    ids.number in ({{ congestion_zones | join(', ') }}) as is_congestion_zone,
    shapes.latitude,
    shapes.longitude,
    shapes.outline_geojson,
    nearest.location_id as nearest_location_id,
    round(nearest.distance_km, 3) as nearest_distance_km
from ids
left join {{ source('silver', 'taxi_zones') }} as names on ids.number = names.zone_id
left join {{ source('silver', 'taxi_zone_shapes') }} as shapes on ids.number = shapes.zone_id
left join ranked as nearest on ids.number = nearest.zone_id and nearest.preference = 1
order by ids.number
